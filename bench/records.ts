import { repositoryFolder } from "../src/core/machine";
import { EXECUTABLE, world } from "../test/support/world";
import { race, showRace, writeMany } from "./measure";

const run = {
  version: 1,
  time: "2026-01-01T00:00:00Z",
  host: "claude",
  agent: "away-team-basher",
  outcome: "report",
  calls: 9,
  denials: 0,
  retries: 0,
  denied: [],
  changed: [],
};

function filled(notes) {
  const place = world();
  writeMany(
    place.path(".away-team/memory/away-team-basher.md"),
    notes,
    (at) => `- learned: module ${at % (notes / 2)} keeps its own cache of prices\n`,
  );
  const state = repositoryFolder({ ...place, platform: process.platform }, "state", place.repo);
  writeMany(`${state}/trace.jsonl`, notes * 10, (at) => `${JSON.stringify({ ...run, session: `s${at}` })}\n`);
  return (args) => ({ argv: [EXECUTABLE, ...args.split(" ")], cwd: place.repo, env: place.env });
}

const place = world();
const small = filled(1000);
const large = filled(10_000);
for (const args of ["memory show cache", "memory compact --deep --dry-run"])
  showRace(`\`${args}\``, await race(place, { "1,000 notes": small(args), "10,000 notes": large(args) }, 5));
showRace(
  "`crew health`",
  await race(place, { "10,000 trace lines": small("crew health"), "100,000 trace lines": large("crew health") }, 5),
);
