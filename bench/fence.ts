import { join } from "node:path";
import { sandboxOf } from "../src/fence";
import { fenced } from "../src/fence/launch";
import { copyAreas, wallsOf } from "../src/fence/walls";
import { world } from "../test/support/world";
import { show } from "./measure";

// What the fence adds to one command, with the time that it takes to work out the walls.
const ROUNDS = 101;
const place = world({ isOpen: false });
const machine = { env: place.env, home: place.home, cwd: place.repo, platform: process.platform };
const { program, problem } = sandboxOf(machine);
if (!program) throw new Error(`There is no fence here: ${problem}`);

function runFenced() {
  const enclosure = { machine, checkout: place.repo, own: join(place.top, "fence"), allowed: [], hasNetwork: true };
  const { argv, env } = fenced(program, wallsOf({ ...enclosure, areas: copyAreas(place.repo) }), ["true"], place.env);
  return Bun.spawnSync(argv, { env });
}

const jobs = { "`true`": () => Bun.spawnSync(["true"], { env: place.env }), "`true`, behind the fence": runFenced };
const times = Object.fromEntries(Object.keys(jobs).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++)
  for (const [name, job] of Object.entries(jobs)) {
    const start = performance.now();
    if (!job().success) throw new Error(`${name} failed.`);
    times[name].push(performance.now() - start);
  }

const medians = Object.entries(times).map(([name, all]) => [name, all.toSorted((a, b) => a - b)[ROUNDS >> 1]]);
show(
  "The fence",
  ["", "Time", "Ratio"],
  medians.map(([name, ms]) => [name, `${ms.toFixed(1)} ms`, (ms / medians[0][1]).toFixed(2)]),
);
