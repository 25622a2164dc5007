import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { removeTree } from "../src/core/write";
import { atCleanUp, EXECUTABLE, ROOT, SCRATCH } from "../test/support/world";
import { show } from "./measure";

// Real bugs, with a real model: see docs/cost.md for the file's format. Each trial has a copy of the checkout and
// a home of its own, and takes its key from this environment.
const { values: flags, positionals } = parseArgs({
  args: process.argv.slice(3),
  allowPositionals: true,
  options: {
    arms: { type: "string", default: "default,crew,fix" },
    only: { type: "string" },
    model: { type: "string", default: "opus" },
    through: { type: "string" },
    results: { type: "string" },
  },
});
const from = (path) => resolve(process.env.INIT_CWD ?? ".", path);
if (!positionals[0])
  throw new Error(
    "usage: npm run bench -- fixes BUGS.jsonl [--arms A,B] [--only NAME,NAME] [--model NAME] [--through PROGRAM] [--results FILE]",
  );
const file = from(positionals[0]);
const bugs = Bun.JSONL.parse(readFileSync(file)).filter(({ name }) => flags.only?.split(",").includes(name) ?? true);

const requestOf = ({ report, isFeature }) =>
  `${isFeature ? "Build this, with tests" : "Fix this bug, add a regression test"}, and commit.\n\n${report}`;
const ARMS = {
  default: (bug) => [
    "claude",
    "-p",
    requestOf(bug),
    `--model=${flags.model}`,
    "--permission-mode=acceptEdits",
    "--allowedTools=Bash,Edit,Write,Agent",
  ],
  crew: (bug) => ["away-team", "run", "--target=claude", requestOf(bug)],
  engineering: (bug) => ["away-team", "run", "--target=claude", "--crew=engineering", requestOf(bug)],
  fix: (bug) => ["away-team", "fix", "--target=claude", "--yes", ...(bug.isFeature ? ["--feature"] : []), bug.report],
};

async function trial(bug, arm) {
  const top = mkdtempSync(join(SCRATCH, `away-team-${arm}-${bug.name}-`));
  atCleanUp(() => removeTree(top));
  const [repo, home, temp] = ["repo", "home", "tmp"].map((name) => join(top, name));
  for (const folder of [home, temp]) mkdirSync(folder);
  cpSync(resolve(dirname(file), bug.checkout), repo, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
  });
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.com\n");
  const kept = Object.entries(process.env).filter(([name]) => !/^(XDG_|CLAUDE_CONFIG_DIR|npm_|INIT_CWD)/.test(name));
  const PATH = [dirname(EXECUTABLE), join(ROOT, "test/hosts/node_modules/.bin"), process.env.PATH].join(delimiter);
  const env = { ...Object.fromEntries(kept), HOME: home, TMPDIR: temp, PATH };
  const run = (argv) => Bun.spawnSync(argv, { cwd: repo, env, stdin: "ignore" });
  for (const step of [
    bug.setup && ["sh", "-c", bug.setup],
    arm !== "default" && [
      "away-team",
      "install",
      "--target=claude",
      `--crew=${arm === "engineering" ? arm : "bug"}`,
      "--no-mcp",
      "--yes",
    ],
  ]) {
    const { success, stderr } = step ? run(step) : { success: true };
    if (!success) throw new Error(`${bug.name}: ${stderr}`);
  }
  const argv = [...(flags.through ? [from(flags.through), top, arm] : []), ...ARMS[arm](bug)];
  await Bun.spawn(argv, { cwd: repo, env, stdio: ["ignore", 2, 2] }).exited;
  // A proven patch that waits at a gate is one question to the user, who is taken to agree.
  const waiting = arm === "default" ? [] : JSON.parse(run(["away-team", "land", "--list", "--json"]).stdout);
  const gated = waiting.find(({ gate, verdict }) => gate && verdict !== "Unproven");
  if (gated) run(["away-team", "land", gated.id]);
  const { agents, total } = JSON.parse(run(["away-team", "cost", "--all", "--json"]).stdout);
  cpSync(resolve(dirname(file), bug.tests), repo, { recursive: true });
  const calls = agents.reduce((sum, { requests }) => sum + requests, 0);
  return {
    bug: bug.name,
    arm,
    solved: Number(run(["sh", "-c", bug.command]).success),
    asked: Number(Boolean(gated)),
    calls,
    tokens: total.total,
    money: total.money ?? 0,
  };
}

// With --results, earlier trials are kept and not repeated, so that arms can run at different times.
const saved = () =>
  flags.results && existsSync(from(flags.results)) ? Bun.JSONL.parse(readFileSync(from(flags.results))) : [];
const fresh = [];
for (const arm of flags.arms.split(","))
  for (const bug of bugs.filter(({ name }) => !saved().some((each) => each.bug === name && each.arm === arm))) {
    fresh.push(await trial(bug, arm));
    if (flags.results) writeFileSync(from(flags.results), `${JSON.stringify(fresh.at(-1))}\n`, { flag: "a" });
  }

const results = flags.results ? saved() : fresh;
const cells = ({ solved, asked, calls, tokens, money }) => [
  solved,
  asked,
  calls,
  tokens.toLocaleString("en"),
  `$${money.toFixed(3)}`,
];
const HEADING = ["Solved", "Asked", "Calls", "Tokens", "Money"];
show(
  "Each bug",
  ["Bug", "Arm", ...HEADING],
  results.map((each) => [each.bug, each.arm, ...cells(each)]),
);
const totals = [...Map.groupBy(results, ({ arm }) => arm)].map(([arm, own]) => ({
  arm,
  ...Object.fromEntries(
    ["solved", "asked", "calls", "tokens", "money"].map((key) => [key, own.reduce((sum, each) => sum + each[key], 0)]),
  ),
}));
const base = totals.find(({ arm }) => arm === "default")?.money;
show(
  "Totals",
  ["Arm", ...HEADING, "Ratio"],
  totals.map((each) => [each.arm, ...cells(each), base ? (each.money / base).toFixed(2) : ""]),
);
