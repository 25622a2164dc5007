import { quoteShell } from "../../core/quote";
import { type Fields, fieldsOf, lowestFirst, parseLine, textOf, unique } from "../../core/values";
import type { Project } from "./index";

const LOCKS = {
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json"],
};
const EXEC: Record<string, string> = { npm: "npx", pnpm: "pnpm exec", yarn: "yarn", bun: "bunx" };
const RUNNER =
  /(?:^|[\s/])(vitest|jest|mocha|ava|tap|jasmine|playwright test|bun test|(?:node|tsx) (?:\S+ )*?--test)(?=\s|$)(.*)/;
const CALL = /^(?:npm|pnpm|yarn|bun) (?:run )?(?:-s )?([\w:-]+)$/;
/** Options whose value is the next word. Any other word that is no option names the files, which we name instead. */
const VALUED = /^(-[rcu]|--(require|config|import|loader|ui|timeout|project|env|environment|file))$/;
/** Switches without which a test file would not load. */
const NEEDED = /^--(globals|dom|experimental-[\w-]+)$/;
const NEEDLESS_BUILD = /types|dts|man$|docs?$|lint|min|clean|reset/;

/** The nearest lock file decides, or else `packageManager`. */
export function managerOf({ above, read }: Project): string {
  const locks = Object.entries(LOCKS).flatMap(([name, files]) =>
    files.flatMap((file) => (above(file) === undefined ? [] : { name, up: above(file) ?? "" })),
  );
  const [nearest] = lowestFirst(locks, ({ up }) => up.length);
  return nearest?.name ?? /"packageManager": *"(\w+)@/.exec(read("package.json"))?.[1] ?? "npm";
}

/** The script that a line such as `npm run lint` calls. */
export function calledScript(line: string, scripts: Fields): string | undefined {
  const name = CALL.exec(line)?.[1];
  return name && name in scripts ? name : undefined;
}

export const runnerIn = (line: string): string | undefined => RUNNER.exec(line)?.[1];

/** A script's commands, with the scripts that it calls spelled out. */
export function stepsOf(scripts: Fields, name: string, depth = 0): { name: string; line: string }[] {
  return (textOf(scripts[name]) ?? "").split(/\s*(?:&&|;)\s*/).flatMap((line) => {
    const called = calledScript(line, scripts);
    if (called && depth < 4) return stepsOf(scripts, called, depth + 1);
    return line ? { name, line } : [];
  });
}

export const scriptsOf = ({ read }: Project): Fields => fieldsOf(parseLine(read("package.json"))?.scripts);

/** The commands that build what tests load. Those for types, docs and the like are left out. */
export function buildCommands(project: Project): string[] {
  const names = unique(stepsOf(scriptsOf(project), "build").map(({ name }) => name));
  const needed = names.includes("build") ? ["build"] : names.filter((name) => !NEEDLESS_BUILD.test(name));
  return needed.map((name) => `${managerOf(project)} run ${name}`);
}

/** The build, if the test loads what that makes. */
function buildFor(project: Project): string {
  const { test, read } = project;
  const output = /["'](?:\.\.?\/)+(lib|dist|build|out)\b/.exec(read(test))?.[1];
  if (!output || !new RegExp(`^/?${output}\\b`, "m").test(read(".gitignore"))) return "";
  return buildCommands(project)
    .map((command) => `${command} && `)
    .join("");
}

export function scriptCommand(project: Project): string | undefined {
  const scripts = scriptsOf(project);
  const manager = managerOf(project);
  const steps = ["test", "test:unit"].flatMap((name) => stepsOf(scripts, name));
  if (steps.length === 0 || steps.some(({ line }) => line.includes("no test specified"))) return undefined;
  const script = `${manager === "bun" ? "bun run" : manager} ${scripts.test ? "test" : "run test:unit"}`;
  const [, runner, rest = ""] = steps.map(({ line }) => RUNNER.exec(line)).find(Boolean) ?? [];
  if (!project.test || !runner) return script;
  const file = quoteShell(project.test);
  const words = rest.split(/\s+/).filter(Boolean);
  const build = buildFor(project);
  if (steps.length === 1 && words.join(" ") === (runner === "vitest" ? "run" : ""))
    return `${build}${script} ${manager === "npm" ? "-- " : ""}${file}`;
  const options = words.filter(
    (word, at) => NEEDED.test(word) || VALUED.test(word.replace(/=.*/, "")) || VALUED.test(words[at - 1] ?? ""),
  );
  const start = /^(node|bun) /.test(runner)
    ? runner
    : `${EXEC[manager] ?? "npx"} ${runner === "vitest" ? "vitest run" : runner}`;
  return build + [start, ...options, file].join(" ");
}
