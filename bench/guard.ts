import { copyFileSync, rmSync } from "node:fs";
import { codeFlags, compile, ROOT, run, stamps } from "../scripts/compile";
import { thisPlatform } from "../src/release/platforms";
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

const scratch = `${place.top}/built`;
const emptyScript = place.put(`${place.top}/empty.js`, "");
await place.run([process.execPath, "build", emptyScript, "--compile", `--outfile=${scratch}`]);
const empty = copyOf(scratch, "empty");
const installed = copyOf(EXECUTABLE, "away-team");
const hookEntry = place.put(
  `${place.top}/hook.js`,
  `import { guard, parseHookArguments } from ${JSON.stringify(`${ROOT}/src/hook`)};
  await guard(parseHookArguments([]), Bun.stdin.stream());`,
);
compile(scratch, [...codeFlags(thisPlatform()), ...stamps()], hookEntry);
const hookAlone = copyOf(scratch, "hook-alone");
compile(scratch, [...codeFlags(undefined), ...stamps()]);
const bytecode = copyOf(scratch, "bytecode");

const payload = (command) =>
  JSON.stringify(toolCall("away-team-investigator", command, { cwd: place.repo, agent_id: "one" }));
let calls = 0;
const guard = (command, argv = [installed, "guard"]) => ({
  argv,
  input: payload(command),
  // A new run begins before the budget ends this one.
  before: () => calls++ % 30 === 0 && rmSync(place.path("~/.local/state"), { recursive: true, force: true }),
});
const PIPELINE = "git log --oneline -5 | head -3; npm test 2>&1 | tail -20";

const calling = {
  "empty Bun executable": { argv: [empty] },
  "guard, `git status`": guard("git status"),
  "guard, a denial": guard("sed -i s/a/b/ src/cart.js"),
  "guard, two pipelines": guard(PIPELINE),
};
const others = {
  "the same, with only the hook compiled in": guard(PIPELINE, [hookAlone]),
  "the same, as bytecode": guard(PIPELINE, [bytecode, "guard"]),
  "empty Node script": { argv: ["node", emptyScript] },
  "cc-safety-net, two pipelines": {
    argv: ["node", toolAt("cc-safety-net"), "hook", "--claude-code"],
    input: payload(PIPELINE),
  },
};
showRace("A guard call", await race(place, { ...calling, ...others }, 101));

const STATEMENT = "grep -n total src/cart.js | head -3\n";
const lengths = [10, 30, 100, 300].map((kB) => [`${kB} kB`, guard(STATEMENT.repeat((kB * 1000) / STATEMENT.length))]);
showRace("The guard, by command length", await race(place, Object.fromEntries(lengths), 9));

if (process.platform === "linux") {
  for (const file of [empty, installed]) {
    run(["sync", file]);
    run(["dd", `if=${file}`, "iflag=nocache", "count=0"]);
  }
  showRace("A guard call, once both files have left the page cache and come back", await race(place, calling, 101));
}
