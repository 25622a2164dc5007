import { shortCommit } from "../../core/git";
import { firstFew, plural } from "../../core/values";
import type { CheckResult } from "../../instruments/check";
import { kindOf } from "../../instruments/files";
import { isSame, type Patch, pathsIn } from "../content";
import type { CopyOptions } from "../scratch/fill";
import { type Overlay, ProvingGround } from "./ground";
import { NEVER_FAILED, objectionToRate, objectionWith, objectionWithout } from "./judge";
import { codeDigest, filledAt, type Proof, recordProof } from "./record";
import { splitPatch, type Withheld } from "./split";
import type { Subject } from "./subject";

/** With no --repeat, each side still runs several times if that is quick, so that a flaky test shows itself. */
const UNASKED = { runs: 4, ms: 8000 };

export interface Proving extends CopyOptions {
  repeat: number | undefined;
  suite: string | undefined;
  /** The patch has its proof, so no other is recorded. */
  isRepetition?: boolean;
}

export interface Verified {
  proven: boolean;
  /** Why it is no proof. */
  reason: string | null;
  base: string;
  fixFiles: string[];
  testFiles: string[];
  without: CheckResult | null;
  with: CheckResult | null;
  /** The wider tests with the patch, and those of them that fail only with it. */
  suite: (CheckResult & { broken: string[] }) | null;
  notes: string[];
  record: Proof | null;
}

interface Attempt {
  reason?: string | undefined;
  without: CheckResult;
  with?: CheckResult | undefined;
  runs: number;
  failures: number;
}

type Runner = (overlay: Overlay, command?: string[]) => Promise<CheckResult>;

const overlayOf = (patch: Patch, side: "before" | "after"): Overlay =>
  new Map(patch.map((change) => [change.path, change[side]]));

async function trial(
  run: Runner,
  subject: Subject,
  fix: Withheld[],
  isStrict: boolean,
  repeat: number | undefined,
): Promise<Attempt> {
  const whole = overlayOf(subject.patch, "after");
  const lacking = new Map([...whole, ...fix.map(({ path, without }) => [path, without] as const)]);
  const started = Date.now();
  let latest = await run(lacking);
  const runs =
    repeat ??
    Math.max(
      1,
      Math.min(UNASKED.runs, Math.floor(UNASKED.ms / (latest.seconds * 1000 + Math.min(Date.now() - started, 1000)))),
    );
  const failed: CheckResult[] = [];
  for (let count = 1; ; count++) {
    const reason = objectionWithout(latest, fix);
    if (!reason) failed.push(latest);
    else if (reason !== NEVER_FAILED || (!repeat && count === 1)) return { reason, without: latest, runs, failures: 0 };
    if (count >= runs) break;
    latest = await run(lacking);
  }
  const [without = latest] = failed;
  const result: Attempt = { without, runs, failures: failed.length };
  result.reason = failed.length === 0 ? NEVER_FAILED : objectionToRate(failed.length, runs, Boolean(repeat));
  for (let count = 1; count <= runs && !result.reason; count++) {
    result.with = await run(whole);
    const reason = objectionWith(result.with, without, isStrict);
    result.reason = reason && count > 1 ? `${reason}, in run ${count} of ${runs}` : reason;
  }
  return result;
}

async function runSuite(
  run: Runner,
  { patch }: Subject,
  suite: string,
): Promise<{ checked: Verified["suite"]; outcome: string; reason?: string }> {
  const fixed = await run(overlayOf(patch, "after"), [suite]);
  const checked = { ...fixed, broken: [] };
  if (fixed.result === "passed") return { checked, outcome: "passes" };
  if (fixed.result !== "failed")
    return { checked, outcome: "", reason: `the suite did not run to its end (${fixed.result})` };
  const old = await run(overlayOf(patch, "before"), [suite]);
  const broken = fixed.failing.filter((name) => !old.failing.includes(name));
  const isWorse = old.result === "passed" || broken.length > 0 || (fixed.tests?.failed ?? 0) > (old.tests?.failed ?? 0);
  if (!isWorse)
    return { checked, outcome: fixed.failing.length > 0 ? "has no new failure" : "fails without the patch too" };
  return {
    checked: { ...fixed, broken },
    outcome: "",
    reason: `the patch breaks the suite${broken.length > 0 ? `: ${firstFew(broken, 10)}` : ""}`,
  };
}

/** Runs a test command in a copy, first without the fix and then with it, and records the proof. */
export async function verifyFix(subject: Subject, proving: Proving): Promise<Verified> {
  const { tree, checkout, scratch, naming, patch } = subject;
  const split = splitPatch(patch, naming, tree);
  const base = shortCommit(subject.base);
  const filesOf = (fix: Withheld[]): Pick<Verified, "fixFiles" | "testFiles"> => ({
    fixFiles: pathsIn(fix),
    testFiles: pathsIn([
      ...split.tests,
      ...split.build.filter((change) => !fix.includes(change)),
      ...fix.filter(({ before, without }) => !isSame(before, without)),
    ]),
  });
  const unproven = { proven: false, base, without: null, with: null, suite: null, notes: [], record: null };
  if (split.fix.length + split.build.length === 0) {
    const changed = patch.length > 0 ? `only ${plural(patch.length, "test file")}` : "nothing";
    const hint = patch.length > 0 ? "; if one is part of the product, name it with --fix" : "";
    return {
      ...unproven,
      ...filesOf([]),
      reason: `${changed} changed since ${base}, so there is no fix to prove${hint}`,
    };
  }

  using ground = new ProvingGround(tree, checkout, proving);
  const run: Runner = (overlay, command = naming.command) =>
    ground.run(
      command,
      naming.folder,
      new Map([...overlayOf([...subject.dropped, ...subject.leftBehind], "before"), ...overlay]),
    );
  let fix = split.fix;
  const hasCode = fix.some(({ path }) => kindOf(path) !== "prose") || split.build.length === 0;
  let tried = hasCode ? await trial(run, subject, fix, false, proving.repeat) : undefined;
  if (!tried || (tried.reason === NEVER_FAILED && split.build.length > 0)) {
    fix = [...fix, ...split.build];
    tried = await trial(run, subject, fix, true, proving.repeat);
  }
  const { without, with: fixed, runs, failures } = tried;
  const suite = !tried.reason && proving.suite ? await runSuite(run, subject, proving.suite) : undefined;
  const reason = tried.reason ?? suite?.reason ?? null;
  const found = {
    ...unproven,
    ...filesOf(fix),
    reason,
    without,
    with: fixed ?? null,
    suite: suite?.checked ?? null,
    notes: [
      ...ground.notes,
      ...pathsIn(subject.leftBehind).map(
        (path) => `${path} cannot land, being ignored or a leftover, so both sides ran without your change to it.`,
      ),
    ],
  };
  if (reason || !fixed || proving.isRepetition) return { ...found, proven: !reason };
  const record = recordProof(proving.machine, {
    checkout,
    scratch: scratch && { id: scratch.id, filled: filledAt(scratch) },
    method: "copy",
    base: subject.base,
    uncommitted: subject.uncommitted,
    naming,
    patch,
    ...filesOf(fix),
    assertion: without.assertion,
    without: { runs, failures, exitCode: without.exitCode, tests: without.tests },
    with: { runs, failures: 0, exitCode: fixed.exitCode, tests: fixed.tests },
    suite: suite && { command: proving.suite ?? "", outcome: suite.outcome },
    code: scratch ? undefined : codeDigest(checkout, subject.base),
  });
  return { ...found, proven: true, record };
}

/** Proves a patch once more, on a copy of the checkout that holds nothing else of the agent's. */
export function proveAgain(proof: Proof, options: CopyOptions): Promise<Verified> {
  const { runs, failures } = proof.without;
  const subject = { ...proof, tree: proof.checkout, scratch: undefined, dropped: [], leftBehind: [] };
  return verifyFix(subject, {
    ...options,
    repeat: failures < runs ? runs * 2 : 1,
    suite: undefined,
    isRepetition: true,
  });
}
