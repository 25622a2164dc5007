import { expect, test } from "bun:test";
import manifest from "../../package.json";
import { ROOT } from "../../src/cli/commands";
import { denial, toolCall } from "../support/hook";
import { world } from "../support/world";

// These need no POSIX shell, so they run on Windows too.

test("with no terminal and no arguments it prints help, and writes nothing", async () => {
  const place = world();
  expect(await place.ok([])).toContain("Usage: away-team COMMAND");
  expect(await place.ok("--version")).toBe(`${manifest.version}\n`);
  expect(place.snapshot()).toEqual({});
});

async function pathsUnder(entry, path) {
  const children = Object.entries(entry.subCommands ?? {});
  const below = await Promise.all(children.map(async ([name, load]) => pathsUnder(await load(), `${path}${name} `)));
  return [path, ...below.flat()];
}

const COMMAND_PATHS = await pathsUnder(ROOT, "");

test.each(COMMAND_PATHS)("`%s--help` fits 80 columns, and has an example", async (path) => {
  const help = await world().ok(`${path}--help`);
  expect(help.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect(help).toContain(`Usage: away-team ${path}`.trim());
  expect(help).toMatch(/Examples:\n.*away-team/);
});

test("the top help starts with a user's commands, and has the instruments in one line", async () => {
  const help = await world().ok("--help");
  expect(COMMAND_PATHS).toContain("crew export ");
  expect(help).toMatch(/Fix bugs:\n {2}fix /);
  expect(help).toContain("\n  brief, show, find, map, check, scratch, edit, verify, bisect, redact, guard\n");
});

test.each([
  ["install --dryrun", "Did you mean --dry-run?"],
  ["instal", "Did you mean install?"],
  ["install --target cursor", "Choose from claude, copilot, codex, opencode, all"],
  ["install --mcp a --no-mcp", "cannot go together"],
  ["install --skip-plugins --level lite", "--skip-plugins and --level cannot go together"],
  ["fix --cheap-first --resume", "--cheap-first and --resume cannot go together"],
  ["fix --pr --no-land text", "--no-land and --pr cannot go together"],
  ["land --draft", "--draft needs --pr"],
  ["update --from release", "--from needs --self"],
  ["update --self --check", "--self and --check cannot go together"],
  ["triage --no-post", "--no-post needs --patches"],
  ["triage --once --interval 5", "--once and --interval cannot go together"],
  ["log --since 7d", "--since needs --fixes"],
  ["crew new shop --roles tester --preset default", "--roles and --preset cannot go together"],
  ["cost --since yesterdayish", "Give an age"],
  ["fix --model a --model b text", "--model was given twice"],
  ["fix --no-yes text", "Unknown flag --no-yes"],
  ["constructor", "Unknown command constructor"],
  ["crew enable", "NAME is missing"],
])("`%s` is a usage error, and writes nothing", async (args, message) => {
  const place = world();
  expect(await place.cli(args)).toMatchObject({ code: 2, err: expect.stringContaining(message) });
  expect(place.snapshot()).toEqual({});
});

test("install, a denial, doctor and uninstall", async () => {
  const place = world();
  expect(await place.cli("install --yes")).toMatchObject({ code: 1, err: expect.stringContaining("--target") });
  expect(await place.ok("install --target claude --yes")).toContain("claude --agent away-team");
  expect(await denial(place, toolCall("away-team", "echo x > a"))).toContain("writes a");
  expect((await place.json("doctor")).ok).toBe(true);
  await place.ok("uninstall --yes");
  // The record of what happened is the user's.
  expect(Object.keys(place.snapshot()).filter((name) => !/^\.local($|.state)/.test(name))).toEqual([]);
});

test("--debug tells each program, its exit and its time, with no secret", async () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const { out, err } = await world().cli(["check", "--debug", "--", "sh", "-c", "exit 3", token, "--debug"]);
  expect(err).toMatch(/^debug: exit 3 in \d+ ms: .*exit 3.*\[redacted\] --debug$/m);
  expect([err.includes(token), out.includes("debug: ")]).toEqual([false, false]);
});
