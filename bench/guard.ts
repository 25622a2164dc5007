import { copyFileSync, rmSync } from "node:fs";
import { AHEAD_OF_TIME, asBytecode, compile, run, stamps } from "../scripts/compile";
import { toolCall } from "../test/support/hook";
import { SHOP } from "../test/support/shop";
import { EXECUTABLE, world } from "../test/support/world";
import { race, showRace, toolAt } from "./measure";

const place = world({ files: SHOP });
place.lend("node");

/** Hooks run the copy that `install` makes. How a file entered the page cache changes its start-up, so all are copied. */
function copyOf(file, name) {
  copyFileSync(file, `${place.top}/${name}`);
  return `${place.top}/${name}`;
}

// The least that any guard must do, built as ours is. A blocking read is quicker, but cannot give up on a late payload.
const built = `${place.top}/built`;
function floorWith(name, reading) {
  const script = place.put(
    `${place.top}/${name}.mjs`,
    `import fs from "node:fs"; fs.statSync(JSON.parse(${reading}).cwd);`,
  );
  run([process.execPath, "build", script, "--compile", "--minify", ...AHEAD_OF_TIME, `--outfile=${built}`]);
  return copyOf(built, name);
}
const floor = floorWith("floor", "await Bun.stdin.text()");
const blocking = floorWith("blocking", 'fs.readFileSync(0, "utf8")');
const installed = copyOf(EXECUTABLE, "away-team");
compile(built, [...asBytecode(undefined), ...stamps()]);
const bytecode = copyOf(built, "bytecode");

const payload = (command, more = {}) =>
  JSON.stringify(toolCall("away-team-investigator", command, { cwd: place.repo, agent_id: "one", ...more }));
let calls = 0;
const guard = (command, argv = [installed, "guard"]) => ({
  argv,
  input: payload(command),
  // A new run begins before the budget ends this one.
  before: () => calls++ % 30 === 0 && rmSync(place.path("~/.local/state"), { recursive: true, force: true }),
});
const PIPELINE = "git log --oneline -5 | head -3; npm test 2>&1 | tail -20";

const configured = { XDG_CONFIG_HOME: `${place.top}/config` };
place.put(`${place.top}/config/away-team/config.yaml`, "guard:\n  deny:\n    commands: [make deploy]\n");

const long = { XDG_STATE_HOME: `${place.top}/long` };
for (let at = 0; at < 2000; at++)
  await place.run([installed, "guard"], { input: payload("git status", { agent_id: `run${at % 100}` }), env: long });
const afterMany = {
  argv: [installed, "guard"],
  env: long,
  get input() {
    return payload("git status", { agent_id: `run${calls++ % 100}` });
  },
};

const calling = {
  "the floor: read the payload, stat one file": { argv: [floor], input: payload("git status") },
  "guard, `git status`": guard("git status"),
  "guard, a denial": guard("sed -i s/a/b/ src/cart.js"),
  "guard, two pipelines": guard(PIPELINE),
};
const others = {
  "`git status`, after 2,000 calls": afterMany,
  "`git status`, with rules in the config": { ...guard("git status"), env: configured },
  "two pipelines, built as bytecode": guard(PIPELINE, [bytecode, "guard"]),
  "the floor, with a blocking read": { argv: [blocking], input: payload("git status") },
  "the same, on Node": { argv: ["node", `${blocking}.mjs`], input: payload("git status") },
  "cc-safety-net, two pipelines": {
    argv: ["node", toolAt("cc-safety-net"), "hook", "--claude-code"],
    input: payload(PIPELINE),
  },
};
showRace("A guard call", await race(place, { ...calling, ...others }, 101));

if (process.env.BENCH_EARLIER) {
  const earlier = [copyOf(process.env.BENCH_EARLIER, "earlier"), "guard"];
  for (const command of ["git status", PIPELINE, "sed -i s/a/b/ src/cart.js"]) {
    const builds = { "the earlier build": guard(command, earlier), "this build": guard(command) };
    showRace(`Against an earlier build: ${command}`, await race(place, builds, 101));
  }
}

const STATEMENT = "grep -n total src/cart.js | head -3\n";
const lengths = [10, 30, 100, 300].map((kB) => [`${kB} kB`, guard(STATEMENT.repeat((kB * 1000) / STATEMENT.length))]);
showRace("The guard, by command length", await race(place, Object.fromEntries(lengths), 9));

if (process.platform === "linux") {
  for (const file of [floor, installed]) {
    run(["sync", file]);
    run(["dd", `if=${file}`, "iflag=nocache", "count=0"]);
  }
  showRace("A guard call, once both files have left the page cache and come back", await race(place, calling, 101));
}
