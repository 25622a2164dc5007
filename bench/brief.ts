import { cpSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { EXECUTABLE, ROOT, world } from "../test/support/world";
import { race, show, showRace } from "./measure";

// BENCH_TREE is a project's source, and BENCH_REPORTS holds lines of {"report": TEXT, "files": [PATH]} about it.
// BENCH_NAME is a name that it defines.
const { BENCH_TREE: tree = join(ROOT, "src"), BENCH_REPORTS: reportsFile } = process.env;
const reports = reportsFile ? Bun.JSONL.parse(readFileSync(reportsFile)) : [];

const place = world();
const tenfold = world();
const copyTo = (folder) =>
  cpSync(realpathSync(tree), folder, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !path.endsWith("/.git"),
  });
copyTo(place.repo);
for (let copy = 0; copy < 10; copy++) copyTo(tenfold.path(`copy${copy}`));
for (const each of [place, tenfold]) each.commit({});

const input = reports[0]?.report ?? "An error is lost when the file does not parse";
const cold = () => rmSync(place.path("~/.cache"), { recursive: true, force: true });
const jobs = {
  "`git grep -ci error`": { argv: ["git", "grep", "-ci", "error"] },
  "`brief`, no cache": { argv: [EXECUTABLE, "brief"], input, before: cold },
  "`brief`, cached": { argv: [EXECUTABLE, "brief"], input },
  "`brief`, no cache, ten times the tree": { argv: [EXECUTABLE, "brief"], input, cwd: tenfold.repo },
};
showRace("Brief", await race(place, jobs, 9));

const name = process.env.BENCH_NAME ?? "readText";
const finding = {
  "`git grep -nw NAME`": { argv: ["git", "grep", "-nw", name] },
  "`find NAME`, cached": { argv: [EXECUTABLE, "find", name] },
  "`find NAME`, no cache": { argv: [EXECUTABLE, "find", name], before: cold },
};
showRace("Find", await race(place, finding, 21));

const ranks = [];
for (const { report, files } of reports)
  ranks.push((await place.json("brief", { input: report })).files.findIndex(({ path }) => files.includes(path)));
const within = (top) => `${Math.round((100 * ranks.filter((rank) => rank >= 0 && rank < top).length) / ranks.length)}%`;
if (ranks.length > 0)
  show("Finding the file", ["Reports", "First", "In the top five"], [[ranks.length, within(1), within(5)]]);
