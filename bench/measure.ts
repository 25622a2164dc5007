import { closeSync, existsSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";

export const toolAt = (name) => join(import.meta.dir, "node_modules/.bin", name);

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function once(place, { argv, input, before, code = 0, ...options }, prefix = []) {
  await before?.();
  const start = performance.now();
  const child = place.start([...prefix, ...argv], { stdin: "pipe", stdout: "ignore", timeout: 900_000, ...options });
  child.stdin.write(input ?? "");
  child.stdin.end();
  const err = await child.stderr.text();
  if ((await child.exited) !== code) throw new Error(`${argv.join(" ")}: ${err}`);
  return { ms: performance.now() - start, err };
}

/**
 * The median time of each job, with the rounds interleaved so that a slow moment hits all alike, and its peak memory.
 * That comes from GNU time, since a child of this process would inherit its high-water mark.
 */
export async function race(place, jobs, rounds) {
  const results = {};
  const hasTime = process.platform === "linux" && existsSync("/usr/bin/time");
  for (const [name, job] of Object.entries(jobs)) {
    const { ms, err } = await once(place, job, hasTime ? ["/usr/bin/time", "-f", "%M"] : []);
    results[name] = {
      times: rounds === 0 ? [ms] : [],
      mb: hasTime ? Math.round(Number(err.trim().split("\n").at(-1)) / 1000) : "?",
    };
  }
  for (let round = 0; round < rounds; round++)
    for (const [name, job] of Object.entries(jobs)) results[name].times.push((await once(place, job)).ms);
  return Object.entries(results).map(([name, { times, mb }]) => ({ name, ms: median(times), mb }));
}

export function show(title, heading, rows) {
  console.log(
    [`\n### ${title}\n`, ...[heading, heading.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`)].join(
      "\n",
    ),
  );
}

/** Times as ratios to the first row. */
export const showRace = (title, results) =>
  show(
    title,
    ["", "Time", "Ratio", "Peak memory"],
    results.map(({ name, ms, mb }) => [
      name,
      `${ms.toFixed(ms < 100 ? 1 : 0)} ms`,
      (ms / results[0].ms).toFixed(2),
      `${mb} MB`,
    ]),
  );

/** Writes `count` pieces to a file, without holding them. */
export function writeMany(path, count, piece) {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, "w");
  for (let at = 0; at < count; at++) writeSync(file, piece(at));
  closeSync(file);
  return path;
}
