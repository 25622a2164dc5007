import { closeSync, openSync, readSync } from "node:fs";
import { type Fields, parseLine } from "./values";

const MAX_LINE_BYTES = 16_000_000;
const NEWLINE = 10;

let shared: Buffer | undefined;

/**
 * Visits the records of a JSON-lines file that hold one of `needles`, through one fixed buffer. Other lines are not parsed.
 * A torn line is skipped, as is one over 16 MB.
 */
export function scanRecords(path: string, needles: string[], visit: (record: Fields, line: string) => void): void {
  shared ??= Buffer.allocUnsafe(MAX_LINE_BYTES);
  const buffer = shared;
  const patterns = needles.map((needle) => Buffer.from(needle));
  const file = openSync(path, "r");
  const decoder = new TextDecoder();
  const take = (bytes: Buffer): void => {
    const line = patterns.some((pattern) => bytes.includes(pattern)) ? decoder.decode(bytes) : undefined;
    const record = line === undefined ? undefined : parseLine(line);
    if (line && record) visit(record, line);
  };
  try {
    let held = 0;
    for (;;) {
      const count = readSync(file, buffer, held, Math.min(1 << 20, buffer.length - held), null);
      const filled = buffer.subarray(0, held + count);
      if (count === 0) return take(filled);
      let start = 0;
      for (let end = filled.indexOf(NEWLINE, held); end >= 0; end = filled.indexOf(NEWLINE, start)) {
        take(filled.subarray(start, end));
        start = end + 1;
      }
      if (start > 0) filled.copy(buffer, 0, start);
      held = (filled.length - start) % buffer.length;
    }
  } finally {
    closeSync(file);
  }
}

/** Turns chunks of a stream into whole lines. */
export function lineSplitter(onLine: (line: string) => void): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  let rest = "";
  return (chunk) => {
    const [first = "", ...others] = decoder.decode(chunk, { stream: true }).split("\n");
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  };
}
