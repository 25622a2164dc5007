import { rmSync } from "node:fs";
import { join } from "node:path";
import { EXECUTABLE, world } from "../test/support/world";
import { race, showRace } from "./measure";

// A tenth of the files are tracked, and the rest are dependencies that git ignores.
function project(count) {
  const place = world({ files: { ".gitignore": "node_modules/\n" } });
  for (let at = 0; at < count; at++)
    place.put(`${at % 10 === 0 ? "src" : "node_modules"}/p${Math.floor(at / 20)}/f${at}.js`, `// ${at}\n`.repeat(100));
  place.commit({});
  return place;
}

const emptied = (folder) => () => rmSync(folder, { recursive: true, force: true });

for (const count of [30_000, 300_000]) {
  const place = project(count);
  const copy = join(place.top, "copy");
  const jobs = {
    "`cp -a`": { argv: ["cp", "-a", place.repo, copy], before: emptied(copy) },
    "The first `scratch`": {
      argv: [EXECUTABLE, "scratch"],
      before: emptied(join(place.temp, `away-team-${process.getuid()}`)),
    },
    "The next, after an edit": {
      argv: [EXECUTABLE, "scratch"],
      before: () => place.put("src/p0/f0.js", `// ${Math.random()}\n`),
    },
  };
  showRace(`Scratch, ${count.toLocaleString("en")} files`, await race(place, jobs, count > 30_000 ? 1 : 5));
}
