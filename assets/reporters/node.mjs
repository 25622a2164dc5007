// A reporter for node:test. It passes on what the usual one would print, and writes each outcome as a line of JSON.
import { appendFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

const REPORT = fileURLToPath(import.meta.url).replace(/\.node\.mjs$/, "");
const write = (event) => appendFileSync(REPORT, `${JSON.stringify(event)}\n`);
const pathOf = (file) => (file?.startsWith("file:") ? fileURLToPath(file) : file);

function messageOf(error) {
  const cause = error?.cause ?? error;
  return typeof cause === "string" ? cause : (cause?.stack ?? inspect(cause));
}

export default async function* report(source) {
  const titles = [];
  const printed = new Map();
  const filesWithTests = new Set();
  let isComplete = true;
  for await (const { type, data } of source) {
    const path = data.file && resolve(pathOf(data.file));
    if (type === "test:stderr" || type === "test:stdout") {
      printed.set(path, ((printed.get(path) ?? "") + data.message).slice(-20_000));
      yield data.message;
    }
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { error, type: kind } = data.details;
    const file = path && relative(process.cwd(), path);
    const isWholeFile = data.nesting === 0 && resolve(data.name) === path;
    const id = isWholeFile ? file : [...titles.slice(0, data.nesting), data.name].join(" > ");
    const isExcused = data.skip !== undefined || data.todo !== undefined;
    if (!isWholeFile) filesWithTests.add(path);
    if (isExcused || !error) {
      if (kind !== "suite") write({ id, file, status: isExcused ? "skipped" : "passed", isAside: isWholeFile });
    } else if (isWholeFile) {
      // A file that dies among its tests, or without a word, may not have reached them all.
      const hasDied = filesWithTests.has(path) || !printed.has(path) || Boolean(error.signal);
      if (hasDied) isComplete = false;
      const [what, status] = hasDied ? ["dies", "failed"] : ["does not load", "not loaded"];
      write({ id: `${file} ${what}`, file, status, message: printed.get(path) ?? messageOf(error), isAside: true });
    } else if (error.failureType !== "subtestsFailed") {
      write({ id, file, status: "failed", message: messageOf(error), isAside: kind === "suite" });
      yield `not ok 1 - ${id}\n${messageOf(error).replace(/^/gm, "  ")}\n  ...\n`;
    }
  }
  write({ isComplete });
}
