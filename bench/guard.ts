import { rmSync } from "node:fs";
import { toolCall } from "../test/support/hook";
import { SHOP } from "../test/support/shop";
import { EXECUTABLE, world } from "../test/support/world";
import { race, showRace, toolAt } from "./measure";

const place = world({ files: SHOP });
place.lend("node");
const empty = `${place.top}/empty`;
await place.run([process.execPath, "build", place.put(`${empty}.js`, ""), "--compile", `--outfile=${empty}`]);

const payload = (command) =>
  JSON.stringify(toolCall("away-team-investigator", command, { cwd: place.repo, agent_id: "one" }));
let calls = 0;
const guard = (command) => ({
  argv: [EXECUTABLE, "guard"],
  input: payload(command),
  // A new run begins before the budget ends this one.
  before: () => calls++ % 30 === 0 && rmSync(place.path("~/.local/state"), { recursive: true, force: true }),
});
const PIPELINE = "git log --oneline -5 | head -3; npm test 2>&1 | tail -20";

const jobs = {
  "empty Bun executable": { argv: [empty] },
  "guard, `git status`": guard("git status"),
  "guard, two pipelines": guard(PIPELINE),
  "guard, a denial": guard("sed -i s/a/b/ src/cart.js"),
  "empty Node script": { argv: ["node", `${empty}.js`] },
  "cc-safety-net, two pipelines": {
    argv: ["node", toolAt("cc-safety-net"), "hook", "--claude-code"],
    input: payload(PIPELINE),
  },
};
showRace("A guard call", await race(place, jobs, 101));

const STATEMENT = "grep -n total src/cart.js | head -3\n";
const lengths = [10, 30, 100, 300].map((kB) => [`${kB} kB`, guard(STATEMENT.repeat((kB * 1000) / STATEMENT.length))]);
showRace("The guard, by command length", await race(place, Object.fromEntries(lengths), 9));
