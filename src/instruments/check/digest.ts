import { anyOf } from "../../core/quote";
import { KEY_END, KEY_START, REDACTED } from "../../core/redact";
import { decoderFor } from "../../core/text";
import { clip, highestFirst } from "../../core/values";
import { LOAD_FAILURE } from "../../runners/load-failure";
import { GoMessages } from "./go-messages";
import { Labels } from "./prefixes";
import type { TestCounts } from "./result";
import { ERROR_LINE, FAILURE_SHAPES, type FailureShape, NOISE, SUMMARIES } from "./shapes";

const MAX_LINE = 4000;
const KEPT = { edge: 25, failures: 2000, fatal: 20, blockHead: 60, blockTail: 20, errors: 30, lead: 40 };

const ANY_START = anyOf(FAILURE_SHAPES.map((shape) => shape.start));
const ANY_NOISE = anyOf(NOISE);
const ANY_SUMMARY = anyOf(SUMMARIES.map(([pattern]) => pattern));

export interface Failure {
  title: string;
  lines: string[];
  fatal: boolean;
  /** Lines left out of its middle. */
  cut: number;
}

/** A slice keeps its whole chunk alive, so what is stored for long is copied. */
const detached = (line: string): string => Buffer.from(line).toString();

/** Reads a log of any length a chunk at a time, and keeps only what explains a failure. */
export class Digest {
  readonly head: string[] = [];
  readonly errors: string[] = [];
  readonly failures: Failure[] = [];
  wrongReason: string | undefined;
  lineCount = 0;
  /** Failures past the number that is kept. */
  uncounted = 0;
  private recent: string[] = [];
  private open: { shape: FailureShape; failure: Failure } | undefined;
  /** Tasks that run side by side each have their own open failure. */
  private readonly paused = new Map<string, Digest["open"]>();
  private readonly labels = new Labels();
  private readonly goMessages = new GoMessages();
  private label = "";
  private readonly tallies = new Map<string | undefined, TestCounts>();
  private inKey = 0;
  private readonly streams = new Map<string, { decoder: TextDecoder; rest: string }>();

  /** Of a log that is already whole. */
  static of(log: string): Digest {
    const digest = new Digest();
    digest.write(Buffer.from(log), "log");
    digest.end();
    return digest;
  }

  /** Undefined when no runner's summary was seen. Tests are the best unit, unless only a larger one shows a failure. */
  get tally(): TestCounts | undefined {
    const all = highestFirst(this.tallies.values(), ({ unit }) => !unit);
    return all.find(({ failed }) => failed > 0) ?? all.find(({ passed }) => passed > 0) ?? all[0];
  }

  get tail(): string[] {
    return this.recent.slice(-Math.min(KEPT.edge, this.lineCount - this.head.length) || this.recent.length);
  }

  write(chunk: Uint8Array, name: string): void {
    const stream = this.streams.get(name) ?? { decoder: decoderFor(chunk), rest: "" };
    this.streams.set(name, stream);
    const lines = (stream.rest + Bun.stripANSI(stream.decoder.decode(chunk, { stream: true }))).split("\n");
    stream.rest = (lines.pop() ?? "").slice(0, MAX_LINE + 1);
    for (const line of lines) this.take(line);
  }

  end(): void {
    for (const { rest } of this.streams.values()) if (rest) this.take(rest);
  }

  private take(raw: string): void {
    const trimmed = clip(raw, MAX_LINE).trimEnd();
    // A progress bar redraws its line; only the last drawing counts.
    const { label, text } = this.labels.split(trimmed.slice(trimmed.lastIndexOf("\r") + 1));
    if (label !== this.label) {
      if (this.open) this.paused.set(this.label, this.open);
      this.open = this.paused.get(label);
      this.paused.delete(label);
      this.label = label;
    }
    const line = this.withoutKey(text);
    if (this.lineCount++ < KEPT.edge) this.head.push(line);
    const messages = this.goMessages.take(line);
    if (ANY_SUMMARY.test(line)) this.count(line);
    else if (ANY_START.test(line)) this.start(line, messages);
    else if (this.open?.shape.end.test(line)) this.open = undefined;
    else if (this.open) this.extend(line, this.open);
    else if (this.errors.length < KEPT.errors && ERROR_LINE.test(line)) this.errors.push(detached(line));
    if (this.wrongReason === undefined && LOAD_FAILURE.test(line) && !line.includes("throw new"))
      this.wrongReason = line.trim();
    if (this.recent.push(line) > KEPT.lead * 20) this.recent = this.recent.slice(-KEPT.lead);
  }

  /** Lines are shown out of their context, where the middle of a key would not be known for one. */
  private withoutKey(line: string): string {
    const isKey = this.inKey > 0;
    const hasFence = line.includes("-----");
    if (hasFence && KEY_START.test(line)) this.inKey = 200;
    if (hasFence && KEY_END.test(line)) this.inKey = 0;
    if (!isKey || !/[\w+/=]{16}/.test(line)) return line;
    this.inKey--;
    return REDACTED;
  }

  private count(line: string): void {
    const [, read] = SUMMARIES.find(([pattern]) => pattern.test(line)) ?? [];
    const { passed = 0, failed = 0, skipped = 0, unit } = read?.(line) ?? {};
    const sum = this.tallies.get(unit);
    this.tallies.set(unit, {
      passed: Math.max(0, (sum?.passed ?? 0) + passed),
      failed: (sum?.failed ?? 0) + failed,
      skipped: (sum?.skipped ?? 0) + skipped || undefined,
      unit,
    });
    this.open = undefined;
  }

  private start(title: string, messages: string[]): void {
    const shape = FAILURE_SHAPES.find(({ start }) => start.test(title));
    if (!shape) return;
    const before = shape.lead ? this.recent.slice(-KEPT.lead) : [];
    const failure: Failure = { title: detached(title), lines: [], fatal: shape.fatal ?? false, cut: 0 };
    const hasRoom = this.failures.length < KEPT.failures + (shape.fatal ? KEPT.fatal : 0);
    if (hasRoom) this.failures.push(failure);
    else this.uncounted++;
    this.open = hasRoom ? { shape, failure } : undefined;
    const leading = before.slice(before.findLastIndex((each) => !shape.lead?.test(each)) + 1);
    for (const line of [...leading, ...messages]) this.extend(line, { shape, failure });
  }

  private extend(line: string, { shape, failure }: { shape: FailureShape; failure: Failure }): void {
    if (/^[#\s]*$/.test(line) || ANY_NOISE.test(line) || (shape.keep && !shape.keep.test(line))) return;
    if (failure.lines.push(detached(line)) <= KEPT.blockHead + KEPT.blockTail) return;
    failure.lines.splice(KEPT.blockHead, 1);
    failure.cut++;
  }
}

/** A failure's lines, with a mark where some were left out. */
export const bodyOf = ({ lines, cut }: Failure): string[] =>
  cut > 0 ? lines.toSpliced(KEPT.blockHead, 0, `… ${cut} lines left out`) : lines;
