import { clip, highestFirst, plural, unique, uniqueBy } from "../../core/values";
import { bodyOf, type Digest, type Failure } from "./digest";
import { NOISE } from "./shapes";

/** Failures are whole up to the first figure. From there to the second, each gets its name and its assertion. */
const WHOLE_CHARACTERS = 16_000;
const MAX_CHARACTERS = 40_000;
const ASSERTION = /assert|expect|error|panic|\.\w+:\d+: /i;

const tidy = (title: string): string => title.trim().replace(/^[_-]{1,} (.*?)( stdout)? [_-]+$/, "FAILED $1");

/** Runners name a failure again in their summary. That repeat is dropped when the failure itself is there. */
function withoutRepeats(failures: Failure[]): Failure[] {
  const failedTestOf = ({ title }: Failure): string =>
    /^\s*thread '(.*?)'|^\s+FAIL \[.* (\S+)$|^---- (.*) stdout|^(?:FAILED|ERROR) \S+?::(.*?)(?: - |$)|^_+ (?:ERROR at \w+ of )?(.*?) _+$/
      .exec(title)
      ?.slice(1)
      .find(Boolean)
      ?.replaceAll("::", ".") ?? title.trim();
  const explained = new Set(failures.filter(({ lines }) => lines.length > 0).map(failedTestOf));
  const kept = failures.filter((failure) => failure.lines.length > 0 || !explained.has(failedTestOf(failure)));
  return uniqueBy(kept, ({ title, lines }) => [title, ...lines].join("\n"));
}

function failureLines({ failures, uncounted }: Digest): string[] {
  const lines: string[] = [];
  const bodies = new Set<string>();
  let size = 0;
  let shortened = 0;
  let dropped = uncounted;
  for (const failure of highestFirst(withoutRepeats(failures), ({ fatal }) => fatal)) {
    const title = tidy(failure.title);
    const body = bodyOf(failure);
    const isRepeat = body.length > 1 && bodies.has(body.join("\n"));
    bodies.add(body.join("\n"));
    const assertion = body
      .filter((line) => ASSERTION.test(line) && !line.startsWith(">"))
      .slice(0, 1)
      .map((line) => clip(line, 200));
    const shown = isRepeat ? [`${title} (as above)`] : [title, ...(size < WHOLE_CHARACTERS ? body : assertion)];
    if (size >= MAX_CHARACTERS) dropped++;
    else {
      shortened += Number(size >= WHOLE_CHARACTERS && !isRepeat);
      lines.push(...shown);
      size += shown.join("\n").length;
    }
  }
  const gaps = [
    shortened && `the details of ${plural(shortened, "failure")}`,
    dropped && plural(dropped, "more failure"),
  ].filter(Boolean);
  return gaps.length > 0 ? [...lines, `… left out: ${gaps.join(", and ")}`] : lines;
}

/** What to show of a log that did not end well: its failures, or else its head, its error lines and its tail. */
export function excerptOf(digest: Digest): string[] {
  const { head, tail, errors, failures, lineCount, tally } = digest;
  // With no summary the runner may have died, and its last words say why.
  if (failures.length > 0) {
    const shown = failureLines(digest);
    const known = new Set(failures.flatMap(({ title, lines }) => [title, ...lines]));
    const last = [...head, ...tail].slice(-10).filter((line) => line && !NOISE.some((noise) => noise.test(line)));
    return tally?.failed ? shown : [...shown, ...unique([...errors, ...last]).filter((line) => !known.has(line))];
  }
  if (lineCount <= head.length + tail.length) return [...head, ...tail];
  const first = head.slice(0, 8);
  const middle = errors.filter((line) => !first.includes(line) && !tail.includes(line));
  const gap = `… ${lineCount - first.length - middle.length - tail.length} lines left out${middle.length > 0 ? ", apart from these:" : ""}`;
  return [
    ...first.map((line) => clip(line, 300)),
    gap,
    ...middle,
    ...(middle.length > 0 ? ["…"] : []),
    ...tail.map((line) => clip(line, 1000)),
  ];
}

/** PHPUnit numbers the rows of a data provider, so a new row renames all after it. Their values tell them apart. */
const DATA_SET_NUMBER = /(?<=with data set) #\d+(?= \()/;

/** Names that stay the same from run to run: with no number in the list, and no time. */
export const failingIn = ({ failures }: Digest): string[] =>
  unique(
    withoutRepeats(failures).map(({ title }) =>
      tidy(title)
        .replace(
          /^(not ok \d+ (- )?|\d+\/\d+ Test +#\d+: |\[ {2}FAILED {2}\] |FAIL \[.*?\] (\(.*?\) )?|\d+\) |[✖●] |\(fail\) |(--- )?FAIL(ED)?:? +)/,
          "",
        )
        .replace(/ [([][<\d. ]+m?s[)\]]$|(?<=') \(\d+\)| panicked at.*|\s+(-- )?Time elapsed.*| \.{3,}.*|:$/g, "")
        .replace(DATA_SET_NUMBER, ""),
    ),
  );

const ASSERTION_LINES = 10;

export function dedented(lines: string[]): string[] {
  const indent = Math.min(...lines.map((line) => line.search(/\S|$/)));
  return lines.map((line) => `  ${line.slice(indent)}`);
}

/** The end of a log with no known failure in it. A stack trace and a dump may follow its error, which is then the start. */
function lastWords(lines: string[]): string[] {
  const error = lines.findLastIndex((line) => /^\w*(Error|Exception)\b.*: /.test(line));
  const end = Math.max(lines.length - ASSERTION_LINES, 0);
  const start = error < 0 ? end : Math.min(error, end);
  return lines.slice(start, start + ASSERTION_LINES);
}

/** A frame of a Python traceback, which comes before its error and may be one of dozens. */
const LEADING_FRAME = /^(\S+\.py:\d+:( in \S+)?|\s*File ".*", line \d+.*)$/;

const ERROR_LINE = /^(E |\s*([\w.]+(Error|Exception)\b|Error:|(expected|actual|received)\b.*:))/i;

/** The first lines of a failure. Where its error would be cut off, the frames or the code before it go first. */
export function withFewerFrames(body: string[], count: number): string[] {
  const error = body.findIndex((line) => ERROR_LINE.test(line));
  if (error < count - 2) return body.slice(0, count);
  const frame = body.findIndex((line) => LEADING_FRAME.test(line));
  const opening = frame < Math.min(error - 2, count - 5) ? body.slice(0, frame + 1) : [];
  return [...opening, "…", ...body.slice(error - 2)].slice(0, count);
}

export function assertionOf(digest: Digest): string[] {
  const failures = withoutRepeats(digest.failures);
  const first = failures.find(({ lines }) => lines.some((line) => ASSERTION.test(line))) ?? failures[0];
  const body = first?.lines.filter((line) => !/^\s*(location:|name:|operator:|error: \|-)/.test(line)) ?? [];
  const lines = first
    ? [tidy(first.title), ...dedented(withFewerFrames(body, ASSERTION_LINES - 1))]
    : lastWords(excerptOf(digest).filter(Boolean));
  return lines.map((line) => clip(line, 200));
}
