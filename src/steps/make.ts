import { words } from "../core/values";
import type { Command } from "../runners/command";
import { commandAt } from "../runners/command";
import type { Project } from "../runners/project";
import { commandsIn } from "./shell";
import type { Expander, Step } from "./step";
import { purposeOfScript } from "./step";

// A plain Makefile is read. One that needs Make's own evaluation is left to Make.

const NAMES = ["GNUmakefile", "makefile", "Makefile"];
const RULE = /^([^\s:=#][^:=#\n]*)::?(?!=)(.*)\n((?:(?:\t.*|#.*)?\n)*)/gm;
const VARIABLE = /^(export +)?(\w+) *(\+|\?|::?)?= *(.*?) *(?:#.*)?$/gm;
const NEEDS_MAKE = /^(-?include |\.ONESHELL|\.EXPORT_ALL|export *(\w+ *)*$|SHELL\b)/m;
const REFERENCE = /\$(?:[({]([^(){}]*)[)}]|([@<^$]))/g;
const MAX_DEPTH = 8;

const makefileOf = ({ read }: Project): string =>
  `${NAMES.map(read).find(Boolean) ?? ""}\n`.replaceAll("\r", "").replace(/\\\n\s*/g, " ");

interface Rule {
  prerequisites: string;
  recipe: string[];
}

const rulesFor = (target: string, makefile: string): Rule[] =>
  [...makefile.matchAll(RULE)]
    .filter(([, targets = ""]) => words(targets).includes(target))
    .map(([, , prerequisites = "", lines = ""]) => ({
      prerequisites: prerequisites.replace(/#.*/, ""),
      recipe: lines.split("\n").filter((line) => /^\t\s*[^\s#]/.test(line)),
    }));

/** A text with its variables filled in. Undefined if it needs a function, or a variable that is set more than once. */
function expanded(text: string, makefile: string, given: Record<string, string>, depth = 0): string | undefined {
  let isKnown = depth < MAX_DEPTH && !/\$[({][^)}]*[({]/.test(text);
  const filled = text.replace(REFERENCE, (_reference, long: string | undefined, short: string | undefined) => {
    const name = long ?? short ?? "";
    if (name in given || /^(info|warning) /.test(name)) return given[name] ?? "";
    const [first, second] = [...makefile.matchAll(VARIABLE)].filter((match) => match[2] === name);
    const value =
      isKnown && !second && /^\w+$/.test(name) ? expanded(first?.[4] ?? "", makefile, given, depth + 1) : undefined;
    // Make has values of its own for some names, such as CC.
    isKnown = value !== undefined && (first !== undefined || !/^(CC|CXX|AR|RM|CURDIR|PWD|HOME|PATH)$/.test(name));
    return value ?? "";
  });
  return isKnown ? filled : undefined;
}

function stepsOfRule(call: Command, target: string, rule: Rule, makefile: string): Step[] | undefined {
  const prerequisites = expanded(rule.prerequisites, makefile, {});
  if (prerequisites === undefined || /[=;|%]/.test(prerequisites)) return undefined;
  const needed = words(prerequisites);
  const given = { $: "$", "@": target, "<": needed[0] ?? "", "^": needed.join(" "), MAKE: "make" };
  const exported = [...makefile.matchAll(VARIABLE)].filter(([, isExported]) => isExported);
  const variables = exported.map(([, , name = ""]) => [name, expanded(`$(${name})`, makefile, given)]);
  const lines = rule.recipe.map((line) => expanded(line, makefile, given));
  if (lines.includes(undefined) || variables.some(([, value]) => value === undefined)) return undefined;
  const start = { ...call, env: { ...call.env, ...Object.fromEntries(variables) } };
  const within = purposeOfScript(target);
  // A line that starts with a dash may fail.
  const recipe = lines.map((line = "") => line.replace(/^[\s@+]*-[\s@+]*(.*)/, "($1) || true").replace(/^[\s@+]*/, ""));
  return [
    ...needed.map((each) => ({
      command: { ...call, argv: ["make", each] },
      within: isPhony(each, makefile) ? within : ("build" as const),
    })),
    ...recipe.flatMap((line) => commandsIn(line, start)).map((command) => ({ command, within })),
  ];
}

/** A target that is no file. What makes a file is left to Make, which knows whether that is up to date. */
function isPhony(target: string, makefile: string): boolean {
  const isDeclared = rulesFor(".PHONY", makefile).some(({ prerequisites }) => words(prerequisites).includes(target));
  return isDeclared || /^(test|check|lint|fmt|format|vet|type-?check)(s?$|[-_])/.test(target);
}

export const expandMake: Expander = (call, project) => {
  const [program, target = "", ...rest] = call.argv.filter((word) => !/^(-s|--silent)$/.test(word));
  const makefile = program === "make" && rest.length === 0 ? makefileOf(project) : "";
  const [rule, other] = isPhony(target, makefile) ? rulesFor(target, makefile) : [];
  if (!rule) return undefined;
  const steps = other || NEEDS_MAKE.test(makefile) ? undefined : stepsOfRule(call, target, rule, makefile);
  return (
    steps ?? [{ command: call, within: purposeOfScript(target), rule: [...words(rule.prerequisites), ...rule.recipe] }]
  );
};

/** The command that makes the first of these targets which the project has. */
export function makeCall(project: Project, ...targets: string[]): Command | undefined {
  const makefile = makefileOf(project);
  const target = targets.find((each) => rulesFor(each, makefile).length > 0);
  return target ? commandAt(project.folder, ["make", target]) : undefined;
}
