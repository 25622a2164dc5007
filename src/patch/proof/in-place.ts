import { rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../../core/errors";
import type { Launch } from "../../core/process";
import { findRepository, readRecord, realPath, slashed } from "../../core/read";
import { firstFew } from "../../core/values";
import { saveRecord } from "../../core/write";
import { type CheckResult, runCheck } from "../../instruments/check";
import { kindOf } from "../../instruments/files";
import { type Baseline, changedSince, patchOf, takeBaseline } from "../baseline";
import { type Content, contentText, digestOf, isSame, pathsIn } from "../content";
import { commandIn } from "../scratch/environment";
import { privateFolder, type Scratch, scratchAround } from "../scratch/store";
import { baselineOf, changesIn, isLitter, noteDropped } from "../scratch/work";
import { objectionWith, objectionWithout } from "./judge";
import { codeDigest, type Proof, recordProof } from "./record";
import { splitPatch, type Withheld } from "./split";

// `check` notes the tree on which a command fails. When it next passes, what changed in between may be a proven fix.

const MAX_AGE_MS = 24 * 3600_000;

interface Failed {
  time: number;
  baseline: Baseline;
  checked: CheckResult;
  /** What the failing run itself changed. */
  dropped: string[];
}

export interface CheckedInPlace {
  checked: CheckResult;
  /** Set when the command failed before: the proof, or why this is none. */
  proof?: Proof | string | undefined;
}

const withoutComments = (content: Content | null): string =>
  contentText(content)
    .replace(/\/\*[\s\S]*?\*\/|(^|\s)(\/\/|# |#$|-- ).*/gm, "")
    .replace(/\s*\n/g, "\n")
    .trim();

const changesBehaviour = ({ path, without, after }: Withheld): boolean =>
  (without ? kindOf(path) !== "prose" : kindOf(path) === "code") &&
  (without?.mode !== after?.mode || withoutComments(without) !== withoutComments(after));

function proveInPlace(
  failed: Failed,
  checked: CheckResult,
  command: string[],
  checkout: string,
  changed: string[],
  { machine }: Launch,
): Proof | string {
  const { baseline, checked: without, dropped } = failed;
  if (dropped.length > 0) return `the failing run changed ${firstFew(dropped, 3)}, so the two runs did not start alike`;
  const naming = { command, folder: slashed(checkout, realPath(machine.cwd)), fix: [], tests: [] };
  const patch = patchOf(changed, checkout, baseline);
  const split = splitPatch(patch, naming, checkout);
  const fix = [...split.fix, ...split.build];
  const tests = pathsIn([...split.tests, ...fix.filter(({ before, without }) => !isSame(before, without))]);
  if (tests.length > 0) return `the tests changed since it failed (${firstFew(tests, 3)})`;
  if (!fix.some(changesBehaviour)) return "no code changed since it failed, so it may be flaky";
  const reason = objectionWithout(without, fix) ?? objectionWith(checked, without, split.build.length > 0);
  if (reason) return reason;
  return recordProof(machine, {
    checkout,
    method: "in-place",
    base: baseline.commit,
    uncommitted: Object.keys(baseline.uncommitted).filter((path) => !changed.includes(path)),
    naming,
    patch,
    fixFiles: pathsIn(fix),
    testFiles: [],
    assertion: without.assertion,
    without: { runs: 1, failures: 1, exitCode: without.exitCode, tests: without.tests },
    with: { runs: 1, failures: 0, exitCode: checked.exitCode, tests: checked.tests },
    code: codeDigest(checkout, baseline.commit),
  });
}

/** The run matters more than its proof, so a step of the proof that fails gives its reason in place of a value. */
function orWhyNot<T>(step: () => T): T | string {
  try {
    return step();
  } catch (error) {
    if (error instanceof UserError || (error instanceof Error && "errno" in error)) return messageOf(error);
    throw error;
  }
}

async function checkCheckout(command: string[], checkout: string, launch: Launch): Promise<CheckedInPlace> {
  const { machine } = launch;
  const changesSince = (baseline: Baseline): string[] =>
    changedSince(checkout, baseline).filter((path) => !isLitter(path));
  const start = orWhyNot(() => {
    const file = join(privateFolder(machine), "failures", digestOf(JSON.stringify([realPath(machine.cwd), command])));
    const failed = readRecord<Failed>(file);
    const earlier =
      failed && Date.now() - failed.time < MAX_AGE_MS ? { failed, changed: changesSince(failed.baseline) } : undefined;
    return { file, earlier, baseline: takeBaseline(checkout) };
  });
  const checked = await runCheck(command, launch);
  if (typeof start === "string") return { checked };
  const { file, earlier, baseline } = start;
  const proof = orWhyNot(() => {
    if (checked.result === "failed")
      saveRecord(file, { time: Date.now(), baseline, checked, dropped: changesSince(baseline) } satisfies Failed);
    if (checked.result !== "passed" || !earlier) return undefined;
    rmSync(file, { force: true });
    return proveInPlace(earlier.failed, checked, command, checkout, earlier.changed, launch);
  });
  return { checked, proof };
}

async function checkScratch(given: string[], scratch: Scratch, launch: Launch): Promise<CheckedInPlace> {
  const { command, env } = await commandIn(scratch, given, launch.machine.cwd, launch.machine);
  const baseline = takeBaseline(scratch.path);
  const filled = baselineOf(scratch);
  const work = filled ? changesIn(scratch, filled).work : [];
  const checked = await runCheck(command, { ...launch, env });
  // A formatter or a generator that writes source is doing the agent's work.
  const isDropped = (path: string): boolean =>
    !isLitter(path) && !work.includes(path) && kindOf(path) !== "code" && !path.endsWith(".snap");
  noteDropped(scratch, changedSince(scratch.path, baseline).filter(isDropped));
  return { checked };
}

/** Runs a command where it was typed, and keeps what a proof needs to know of that. */
export async function checkInPlace(command: string[], launch: Launch, mayProve = true): Promise<CheckedInPlace> {
  const scratch = scratchAround(launch.machine, launch.machine.cwd);
  if (scratch) return checkScratch(command, scratch, launch);
  const checkout = mayProve && findRepository(launch.machine.cwd);
  return checkout ? checkCheckout(command, checkout, launch) : { checked: await runCheck(command, launch) };
}
