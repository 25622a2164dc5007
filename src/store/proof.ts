import * as v from "valibot";
import type { Verdict } from "../api/events";
import type { Parsed } from "../core/record";
import { byPath, optionalFlag, optionalText, parsed, texts } from "../core/record";
import type { Fields } from "../core/values";
import { fieldsOf } from "../core/values";
import { tallySchema } from "../instruments/check/result";
import { digestOf, patchSchema } from "../patch/content";

const namingSchema = v.object({
  command: texts,
  /** Where the command runs, from the top of the tree. */
  folder: v.string(),
  /** Paths from the top of the tree. A folder names all in it. */
  fix: texts,
  tests: texts,
});

const sideSchema = v.object({
  runs: v.number(),
  failures: v.number(),
  exitCode: v.number(),
  tests: v.nullable(tallySchema),
});

const checkSchema = v.object({
  kind: v.picklist(["build", "nearest tests", "types", "lint", "suite", "old tests", "CI"]),
  /** A shell line, run at the top of the repository. */
  command: v.string(),
  status: v.picklist([
    "passed",
    "broken",
    "red before",
    "flaky",
    "advice",
    "stopped",
    "pending",
    "unfinished",
    "not run",
    "cannot run",
  ]),
  /** The failures that the status is about, or why the check did not run. */
  details: texts,
});

/** Where a patch was made. */
const originSchema = v.variant("kind", [
  v.object({
    kind: v.literal("scratch"),
    id: v.string(),
    /** Tells this piece of work from the next in the same scratch. */
    filled: v.number(),
    /** The proof of the patch that landed from the same scratch just before. */
    follows: optionalText,
    /** A fingerprint of each changed file, as the proof saw it. */
    files: v.optional(byPath(v.string())),
  }),
  /** `code` is a hash of the checkout's changed code. */
  v.object({ kind: v.literal("checkout"), code: v.string() }),
  /** Such as a patch file. Nothing here holds it. */
  v.object({ kind: v.literal("elsewhere") }),
]);

/** What was found out about one patch, on one commit. */
const proofSchema = v.object({
  version: v.literal(3),
  /** The start of a hash of all the rest, as that was first stored. */
  id: v.string(),
  time: v.string(),
  checkout: v.string(),
  origin: originSchema,
  verdict: v.picklist(["Verified", "Tested", "Checked", "Partial", "Unproven"]),
  /** What a Partial patch will be once its checks have ended. */
  wouldBe: v.optional(v.picklist(["Verified", "Tested", "Checked"])),
  /** Why it is Unproven. */
  reason: optionalText,
  /** A change need not show a bug, so it may be Tested or Checked. It is `claimed` until the user has called it that. */
  task: v.picklist(["bug", "change", "claimed change"]),
  /** Set when an agent asked for it, whose report is still to come. */
  awaitsReport: optionalFlag,
  method: v.picklist(["copy", "in-place"]),
  base: v.pipe(v.string(), v.regex(/^[\da-f]*$/)),
  /** Whether it ran on the base alone, or on top of the user's uncommitted work. */
  ranOn: v.picklist(["commit", "working files"]),
  /** The user's uncommitted files, where those were there on both sides. */
  uncommitted: texts,
  naming: namingSchema,
  patch: patchSchema,
  fixFiles: v.optional(texts, []),
  testFiles: v.optional(texts, []),
  /** The tests that failed without the fix, and the first one's assertion. */
  failing: v.optional(texts, []),
  assertion: v.optional(texts, []),
  without: v.nullish(sideSchema, null),
  with: v.nullish(sideSchema, null),
  /** The command that --suite gave. */
  suite: v.optional(v.object({ command: v.string() })),
  checks: v.optional(v.array(checkSchema), []),
  /** The old tests that the patch changes, skips or removes. */
  changedTests: v.optional(texts, []),
  /** What each side needed before its code could run, as a user would type it, and the packages that the patch adds. */
  setUp: v.optional(texts, []),
  newPackages: v.optional(texts, []),
  /** The files to which it adds the value of one of this machine's secrets. */
  secrets: v.optional(texts, []),
  /** The settings, variables and links that its tests went without. */
  hidden: v.optional(texts, []),
  /** Set when its tests had a loopback of their own, apart from a server of the user's. */
  hadOwnLoopback: optionalFlag,
  /** The parts of the fix, as PATH:LINE, without which the test still passes. */
  untested: v.optional(texts, []),
});

export type Proof = Parsed<typeof proofSchema>;
export type Naming = Proof["naming"];
export type Side = Parsed<typeof sideSchema>;
export type CheckOutcome = Parsed<typeof checkSchema>;

/** What is known of a patch. It holds no verdict until it is judged. */
export type ProofFacts = Omit<
  v.InferInput<typeof proofSchema>,
  "version" | "id" | "time" | "verdict" | "wouldBe" | "reason"
>;

const sealOf = (proof: object): string => digestOf(JSON.stringify({ ...proof, id: undefined })).slice(0, 8);

/** Whether a check may still hold a failure that nobody has seen. Only tests count where they cannot run at all. */
export const hasNotEnded = ({ kind, status }: CheckOutcome): boolean =>
  ["pending", "unfinished", "stopped"].includes(status) ||
  (status === "cannot run" && (kind === "suite" || kind === "nearest tests"));

export type EarnedWord = Exclude<Verdict, "Partial">;

/** No word but Unproven stands while a check has not ended. */
const wordsFor = (earned: unknown, checks: CheckOutcome[] = []): Fields =>
  earned !== "Unproven" && checks.some(hasNotEnded)
    ? { verdict: "Partial", wouldBe: earned }
    : { verdict: earned, wouldBe: undefined };

export function seal(facts: ProofFacts, earned: EarnedWord, reason?: string): Proof {
  const unsealed = v.parse(proofSchema, {
    ...facts,
    version: 3,
    id: "",
    time: new Date().toISOString(),
    ...wordsFor(earned, facts.checks),
    reason,
  });
  return { ...unsealed, id: sealOf(unsealed) };
}

/** Version 1 kept only what was Verified. Neither it nor version 2 had a name for the origin or the task. */
function migrated({ scratch, code, isChange, ...stored }: Fields): Fields {
  const other = code ? { kind: "checkout", code } : { kind: "elsewhere" };
  const origin = scratch ? { ...fieldsOf(scratch), kind: "scratch" } : other;
  const ranOn = scratch ? "commit" : "working files";
  // What a time budget cut short then counted as passed.
  const checks = (parsed(v.array(checkSchema), stored.checks) ?? []).map(
    (check): CheckOutcome =>
      check.status === "unfinished" || check.details.includes("the time budget was spent")
        ? { ...check, status: "pending", details: [] }
        : check,
  );
  const words = wordsFor(stored.verdict ?? "Verified", checks);
  return { ranOn, ...stored, ...words, checks, version: 3, origin, task: isChange ? "change" : "bug" };
}

/** A stored proof of any version. Undefined if it has been changed, or is from a later release. */
export function openProof(stored: Fields): Proof | undefined {
  if (stored.id !== sealOf(stored)) return undefined;
  return parsed(proofSchema, stored.version === 1 || stored.version === 2 ? migrated(stored) : stored);
}

export const earnedWordOf = ({ verdict, wouldBe }: Pick<Proof, "verdict" | "wouldBe">): Verdict => wouldBe ?? verdict;

/** Whether checks of this proof are still to be run. */
export const isPending = ({ checks }: Proof): boolean => checks.some(({ status }) => status === "pending");

export const isProven = ({ verdict }: Proof): boolean => verdict !== "Unproven";

/** The piece of work in a scratch that a proof is about, if it is about one. */
export const scratchWorkOf = ({
  origin,
}: Pick<Proof, "origin">): (Proof["origin"] & { kind: "scratch" }) | undefined =>
  origin.kind === "scratch" ? origin : undefined;

/** One name for all proofs of one piece of work. */
export const workKeyOf = (proof: Pick<Proof, "origin" | "id">): string => `${scratchWorkOf(proof)?.filled ?? proof.id}`;

export const leansOnUncommitted = ({ origin, ranOn }: Proof): boolean =>
  origin.kind === "scratch" && ranOn === "working files";

/** What an agent only claims to be a change is a bug's fix after all, if a test shows the bug. */
export const isBugFix = (proof: Proof): boolean =>
  proof.task === "bug" || (proof.task === "claimed change" && earnedWordOf(proof) === "Verified");
