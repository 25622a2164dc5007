import type { Fields } from "../core/values";
import { fieldsOf, lowestFirst, parseLine, textOf, textOrEmpty, unique, words } from "../core/values";
import type { Command } from "../runners/command";
import { commandAt, shellWords } from "../runners/command";
import type { Project } from "../runners/project";
import { folderFrom } from "../runners/project";
import { commandsIn } from "./shell";
import type { Expander } from "./step";
import { purposeOfScript } from "./step";

const LOCKS = {
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json"],
};
const MANAGERS = Object.keys(LOCKS);
const QUIET = words("-s --silent -q --quiet --if-present");
const RUNS_SEVERAL = words("run-s run-p npm-run-all npm-run-all2");

/** The nearest lock file decides, or else `packageManager`. */
export function managerOf({ above, read }: Project): string {
  const locks = Object.entries(LOCKS).flatMap(([name, files]) =>
    files.flatMap((file) => (above(file) === undefined ? [] : { name, up: above(file) ?? "" })),
  );
  const [nearest] = lowestFirst(locks, ({ up }) => up.length);
  return nearest?.name ?? /"packageManager": *"(\w+)@/.exec(read("package.json"))?.[1] ?? "npm";
}

const manifestOf = ({ read }: Project): Fields => parseLine(read("package.json")) ?? {};

export const scriptsOf = (project: Project): Fields => fieldsOf(manifestOf(project).scripts);

/** The command that runs a script, if the project has one of these. */
export function scriptCall(project: Project, ...names: string[]): Command | undefined {
  const name = names.find((each) => !/^$|no test specified/.test(textOrEmpty(scriptsOf(project)[each])));
  const manager = managerOf(project);
  return name
    ? commandAt(project.folder, name === "test" && manager !== "bun" ? [manager, name] : [manager, "run", name])
    : undefined;
}

/** The script that a command calls, and the words that it passes on. */
function calledScript(argv: string[], scripts: Fields): { name: string; passed: string[] } | undefined {
  const [manager = "", ...rest] = argv.filter((word) => !QUIET.includes(word));
  const saysRun = rest[0] === (manager === "node" ? "--run" : "run") || rest[0] === "run-script";
  const [given = "", ...after] = saysRun ? rest.slice(1) : rest;
  const name = given === "t" ? "test" : given;
  const mayOmitRun = manager === "npm" ? name === "test" : manager === "yarn" || manager === "pnpm";
  if (!(saysRun || mayOmitRun) || ![...MANAGERS, "node"].includes(manager) || !textOf(scripts[name])) return undefined;
  // npm takes a flag before `--` for its own, such as one that chooses a workspace.
  if (manager === "npm" && after[0] !== "--" && after.some((word) => word.startsWith("-"))) return undefined;
  return { name, passed: after[0] === "--" ? after.slice(1) : after };
}

/** What a package manager sets up for a script. */
function startOfScript(call: Command, name: string, project: Project): Command {
  const { name: own, version } = manifestOf(project);
  const folders = [
    project.folder,
    ...project.folder.split("/").map((_part, at, parts) => parts.slice(0, parts.length - at - 1).join("/")),
  ];
  const env = {
    ...call.env,
    npm_lifecycle_event: name,
    npm_package_name: textOrEmpty(own),
    npm_package_version: textOrEmpty(version),
  };
  return { ...call, env, bins: unique(folders).map((folder) => folderFrom(folder, "node_modules/.bin")) };
}

export const expandScript: Expander = (call, project) => {
  const scripts = scriptsOf(project);
  const called = calledScript(call.argv, scripts);
  // Under Yarn's Plug'n'Play no folder holds the programs, so a script's line needs Yarn to run it.
  const needsYarn = project.above(".pnp.cjs") !== undefined;
  if (!called) return undefined;
  const { name, passed } = called;
  const hasHooks = call.argv[0] !== "node" && project.above(".yarnrc.yml") === undefined;
  const steps = (hasHooks ? [`pre${name}`, name, `post${name}`] : [name]).flatMap((each) => {
    const line = [textOrEmpty(scripts[each]), each === name ? shellWords({ ...call, argv: passed }) : ""]
      .join(" ")
      .trim();
    const commands = commandsIn(line, startOfScript(call, each, project));
    return commands.map((command) => ({ command, within: purposeOfScript(each) }));
  });
  if (steps.some(({ command }) => /\$\{?npm_(?!package_(name|version))/.test(command.argv.join(" ")))) return undefined;
  if (!needsYarn) return steps;
  return steps.map((step) =>
    MANAGERS.includes(step.command.argv[0] ?? "")
      ? step
      : { ...step, command: { ...step.command, argv: ["yarn", "exec", ...step.command.argv] } },
  );
};

/** `run-s lint test:*`, `concurrently npm:test:*` and `pnpm run /^test:/` call several scripts. */
export const expandSeveral: Expander = (call, project) => {
  const [program = "", ...rest] = call.argv;
  const names = Object.keys(scriptsOf(project));
  const operands = rest.filter((word) => !word.startsWith("-"));
  const matching = (glob: string): string[] =>
    names.filter((name) => new Bun.Glob(glob.replaceAll(":", "/")).match(name.replaceAll(":", "/")));
  const byPattern = program === "pnpm" && operands.length === 2 ? /^\/(.+)\/$/.exec(operands[1] ?? "")?.[1] : undefined;
  const called = [];
  if (RUNS_SEVERAL.includes(program)) called.push(...operands.map(matching));
  if (program === "concurrently")
    called.push(...operands.map((word) => matching(word.replace(/^(npm|yarn|pnpm):/, ""))));
  if (byPattern) called.push(names.filter((name) => new RegExp(byPattern).test(name)));
  if (called.length === 0 || called.some((each) => each.length === 0)) return undefined;
  return called.flat().map((name) => ({ command: { ...call, argv: [managerOf(project), "run", name] } }));
};
