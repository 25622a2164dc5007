import type { Call, Rule } from "../call";
import { changesProject } from "./packages";
import { does, family, install, remote, runs, type Table, type ToolSpec, tool, when, writesHere } from "./rules";
import { changeData, runScript, runTask } from "./scripts";

/** A test runner. What it is given to run is never what it rewrites, so an update counts against the whole folder. */
const runner =
  (updates: string, spec: ToolSpec = {}): Rule =>
  (call) => {
    tool(spec)(call);
    const flag = call.options({ ...spec, valued: `${spec.valued ?? ""} ${spec.outputs ?? ""}` }).which(updates);
    if (flag) call.with(flag).write(".", "tree");
    else runScript(call);
  };

const compiler: Rule = (call) => {
  call.does("run");
  call.with("-o").write(call.args.filter((_arg, at) => call.args[at - 1] === "-o"));
};

/** A task runner: each operand is a task. */
const tasks =
  (valued: string, folder: string, dryRun: string): Rule =>
  (outer: Call) => {
    const options = outer.options({ valued: `${valued} ${folder}`, whole: true });
    const call = outer.in(options.value(folder));
    call.does("run");
    if (options.has(dryRun)) return;
    for (const task of options.operands.filter((operand) => !/[=/]|\.\w+$/.test(operand))) {
      if (/^(make|gmake)$/.test(call.name) && /^(un)?install$/.test(task)) call.with(task).does("install");
      else runTask(call, task, call.args);
    }
  };

/** Go has no global flag, and its `-go=1.24` is one word. */
const changesModule: Rule = (call) => call.write(".");

const go = family(
  {
    "fmt fix generate": (call) => (call.options({ whole: true }).has("-n -diff") ? runs(call) : writesHere(call)),
    get: changesModule,
    install,
    "mod work": family({
      "tidy init edit vendor use sync": (call) =>
        call.options({ whole: true }).has("-diff -json -print") ? runs(call) : changesModule(call),
    }),
    env: when("-w -u", does("machine")),
    clean: when(/^-modcache$/, does("system")),
    "build test tool": runner("-update", { whole: true, outputs: "-o -coverprofile -cpuprofile -memprofile -trace" }),
  },
  { folder: "-C", whole: true },
);

const cargoCommands = family(
  {
    fmt: when(/^--check$/, runs, writesHere),
    "fix generate": writesHere,
    release: remote,
    sqlx: (call) => call.exec(["sqlx", ...call.args]),
    "add remove rm update upgrade vendor generate-lockfile": changesProject,
    "new init": (call) => call.write(call.options("--name --vcs --edition").operands[0] ?? "."),
    "install uninstall binstall": install,
    "publish yank owner login": remote,
    insta: family({ "accept review reject": writesHere, test: runner("--accept --review") }),
  },
  { folder: "-C", dryRun: "--dry-run", otherwise: runScript },
);

export const BUILD_TOOLS: Table = {
  "pytest py.test": runner("--snapshot-update --inline-snapshot --update-data", {
    valued: "-k -m -p -o -c -W -n",
    outputs: "--junitxml --junit-xml --html",
  }),
  "jest vitest ava react-scripts": runner("-u --update --updateSnapshot --update-snapshots", {
    valued: "-t -c",
    outputs: "--outputFile",
  }),
  playwright: family({ "install install-deps": install, test: runner("-u --update-snapshots", { valued: "-g -c" }) }),
  coverage: family({
    "html xml json lcov annotate": tool({ outputs: "-d --directory -o" }),
    run: (call) => call.exec(["python", ...call.args.filter((arg) => !/^--(source|branch|append|parallel)/.test(arg))]),
  }),
  "make gmake": tasks("-f --file", "-C --directory", "-n --dry-run --just-print -q -p"),
  "just task rake mage invoke": tasks("-f", "-d --dir", "-n --dry-run --dry --list -l -T --show"),
  "gradle gradlew": tasks("--tests -x --task", "-p --project-dir", "-m --dry-run --help"),
  "mvn mvnw": (call) => {
    tasks("-pl -P -f -s -T", "", "")(call);
    if (call.has(/^(versions:(set|use-|commit)|rewrite:run$|archetype:generate)/)) writesHere(call);
  },
  sbt: when(/^scalaf(mt|ix)(All)?$/, writesHere, tasks("", "", "")),
  "turbo nx lerna": (call) => {
    const task = call.options().operands.find((operand) => operand !== "run") ?? "";
    runTask(call, task === "g" ? "generate" : task, call.args);
  },
  "tox nox": (call) => runTask(call, call.value("-e -s") ?? ""),
  "gcc g++ cc c++ clang clang++ rustc swiftc nvcc": compiler,
  tsc: runner("--init", { whole: true }),
  cmake: (call) => (call.args[0] === "--install" ? install(call) : runs(call)),
  go,
  cargo: (call) => cargoCommands(call.withArgs(call.args.filter((arg) => !arg.startsWith("+")))),
  dotnet: family({
    format: when(/^--verify-no-changes$/, runs, writesHere),
    csharpier: when(/^(--)?check$/, runs, writesHere),
    "add remove": changesProject,
    "package sln reference": when(/^(add|remove|update)$/, changesProject),
    new: (call) =>
      /^(list|search|--list)$/.test(call.args[0] ?? "") ? runs(call) : call.write(call.value("-o --output") ?? "."),
    "tool workload": family({ "install uninstall update": install }),
    nuget: family({ "push delete": remote }),
    ef: family({
      migrations: family({ "add remove": writesHere }),
      database: (call) => changeData(call, /^(drop|update 0)\b/.test(call.args.join(" "))),
    }),
  }),
  mix: (call) => {
    const [task = ""] = call.args;
    if (/^deps\.(get|update|unlock|clean)$/.test(task)) changesProject(call);
    else runTask(call, call.args.includes("--check-formatted") ? "" : task, call.args);
  },
  "dart flutter": family({
    format: tool({ rewrites: true, unless: "-o --output" }),
    pub: family(
      { "get add remove upgrade downgrade": changesProject, publish: remote, run: (call) => call.exec(call.args) },
      { dryRun: "--dry-run" },
    ),
    "create gen-l10n": writesHere,
    run: (call) => (call.args[0] === "build_runner" ? call.exec(call.args) : runs(call)),
    "fix test": runner("--apply --update-goldens"),
  }),
  swift: family({
    package: family({ "update init resolve": changesProject }),
    format: tool({ rewrites: "-i --in-place" }),
  }),
  "pre-commit lefthook": family(
    { "(none) run install uninstall autoupdate": writesHere },
    { dryRun: "--version --help" },
  ),
  "lint-staged husky": writesHere,
  changeset: family({ publish: remote, status: runs }, { otherwise: writesHere }),
};
