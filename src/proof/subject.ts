import { relative, resolve } from "node:path";
import { UsageError, UserError } from "../core/errors";
import { isTest, kindOf } from "../core/files";
import { commitOf } from "../core/git";
import { type Machine, PROJECT_FOLDER } from "../core/machine";
import { isInside, realPath, slashed } from "../core/read";
import { requireCheckout } from "../core/repository";
import { type Baseline, baselineAt, differencesFrom, patchOf } from "../patch/baseline";
import type { Patch } from "../patch/content";
import type { Purpose } from "../scratch/records";
import { purposeOf, type Scratch, scratchAround } from "../scratch/records";
import { Relocation } from "../scratch/relocate";
import { baselineOf, editsSince } from "../scratch/work";
import { openBaseline } from "../store/open-runs";
import type { Naming, Proof, ProofFacts } from "../store/proof";
import { scratchWorkOf } from "../store/proof";
import { codeDigest, currentWork } from "../waiting/freshness";
import { isNamed } from "./split";

/** A patch to prove, and what to prove it on. */
export interface Subject extends ProofFacts {
  /** Where the patch was made, for telling its fix from its tests. */
  tree: string;
  /** Whether the project's own checks run too. */
  findsChecks: boolean;
  /** Whether it may be proven on top of the user's uncommitted work, if it does not hold on the base alone. */
  mayLean: boolean;
}

/** What was typed after `verify`. */
export interface VerifyRequest {
  command: string[];
  base?: string | undefined;
  fix: string[];
  tests: string[];
  isFeature: boolean;
}

function isDocumentation(path: string): boolean {
  if (kindOf(path) !== "prose") return /(^|\/)(README|CHANGE(LOG|S)|NEWS|LICEN[CS]E|AUTHORS|TODO)$/.test(path);
  return !isTest(path) && !/(CMakeLists|requirements[^/]*|constraints)\.txt$/.test(path);
}

function requireCommit(tree: string, revision: string, otherwise = `${revision} is not a commit.`): string {
  const commit = commitOf(tree, revision);
  if (!commit) throw new UserError(otherwise);
  return commit;
}

function defaultBase(checkout: string): string {
  const isModified = differencesFrom(checkout, "").some(
    ({ path, status }) => status !== "??" && !isDocumentation(path),
  );
  const noFix = "No tracked file is modified and HEAD has no parent, so there is no fix to take away.";
  return requireCommit(checkout, isModified ? "HEAD" : "HEAD~1", noFix);
}

function namingOf({ command, fix, tests }: VerifyRequest, cwd: string, tops: string[]): Naming {
  const fromTop = (given: string): string => {
    const path = resolve(realPath(cwd), given);
    const [named] = [path, realPath(path)].flatMap((each) =>
      tops.flatMap((top) => (isInside(top, each) ? slashed(top, each) : [])),
    );
    if (named === undefined) throw new UsageError(`${given} is outside the repository.`);
    return named;
  };
  return { command, folder: fromTop("."), fix: fix.map(fromTop), tests: tests.map(fromTop) };
}

function requireChanged({ fix }: Naming, changed: string[]): void {
  const unchanged = fix.find((name) => !changed.some((path) => isNamed(path, [name])));
  if (unchanged !== undefined) throw new UserError(`--fix names ${unchanged}, which has not changed.`);
}

const isCrewFile = (path: string): boolean => path.startsWith(`${PROJECT_FOLDER}/`);

/** A patch that lies apart from the user's other work. */
const ON_ITS_OWN = { method: "copy", ranOn: "commit", findsChecks: true, uncommitted: [] } satisfies Partial<Subject>;

export const NO_COMMAND: Naming = { command: [], folder: "", fix: [], tests: [] };

/** All that was done in a scratch. `since` is a commit to compare with, in place of the one that it started from. */
export function subjectInScratch(
  scratch: Scratch,
  naming: Naming,
  since?: string,
  purpose = purposeOf(scratch),
): Subject {
  const started = baselineOf(scratch);
  if (!started) throw new UserError(`Scratch ${scratch.id} is not whole. Run \`away-team scratch ${scratch.id}\`.`);
  const baseline = since ? { ...started, commit: requireCommit(scratch.path, since) } : started;
  const files = currentWork(scratch, baseline);
  const changed = Object.keys(files).filter((path) => !isCrewFile(path));
  requireChanged(naming, changed);
  const { isChange, commit: pinned, holder } = purpose;
  const { checkout, id, path: tree } = scratch;
  const landed = since ? undefined : started.follows?.commit;
  return {
    ...ON_ITS_OWN,
    checkout,
    tree,
    origin: {
      kind: "scratch",
      id,
      filled: started.filled,
      follows: started.follows?.proof,
      files: since ? currentWork(scratch, started) : files,
    },
    base: landed ?? baseline.commit,
    patch: patchOf(changed, tree, baseline, checkout),
    naming,
    task: isChange ? "change" : "bug",
    awaitsReport: holder !== undefined,
    mayLean: !pinned,
  };
}

function subjectInCheckout(checkout: string, request: VerifyRequest, machine: Machine): Subject {
  const naming = namingOf(request, machine.cwd, [checkout]);
  const started = openBaseline(machine, checkout);
  const baseline: Baseline = request.base
    ? { ...(started ?? baselineAt("")), commit: requireCommit(checkout, request.base) }
    : (started ?? baselineAt(defaultBase(checkout)));
  const changed = editsSince(checkout, baseline);
  requireChanged(naming, changed);
  // While an agent is at work here, the flag may be its word and not the user's.
  const asFeature = started ? "claimed change" : "change";
  // What --fix leaves out is the user's own work.
  const isPart = (path: string): boolean =>
    !isCrewFile(path) && (naming.fix.length === 0 || isTest(path) || isNamed(path, [...naming.fix, ...naming.tests]));
  return {
    checkout,
    tree: checkout,
    origin: { kind: "checkout", code: codeDigest(checkout, baseline.commit) },
    method: "copy",
    ranOn: "working files",
    base: baseline.commit,
    patch: patchOf(changed.filter(isPart), checkout, baseline),
    naming,
    task: request.isFeature ? asFeature : "bug",
    // With no failing test to show for it, a change has only the checks to speak for it.
    findsChecks: request.isFeature,
    mayLean: false,
    uncommitted: [...Object.keys(baseline.uncommitted), ...changed.filter((path) => !isPart(path))],
  };
}

/** An agent may call its work a change, but only the user can make that count. */
export const asChange = (subject: Subject): Subject =>
  subject.task === "bug" ? { ...subject, task: subject.awaitsReport ? "claimed change" : "change" } : subject;

/** Works out the patch from where the command was typed: a checkout, or a scratch. */
export function patchToProve(request: VerifyRequest, machine: Machine, purpose?: Purpose): Subject {
  const scratch = scratchAround(machine, machine.cwd);
  if (!scratch) return subjectInCheckout(requireCheckout(machine.cwd), request, machine);
  const toRelative = new Relocation([scratch.path], relative(realPath(machine.cwd), scratch.path) || ".");
  const command = request.command.map((word) => toRelative.text(word));
  const naming = namingOf({ ...request, command }, machine.cwd, [scratch.path, scratch.checkout]);
  const subject = subjectInScratch(scratch, naming, request.base, purpose);
  return request.isFeature ? asChange(subject) : subject;
}

/** A stored patch, to be proven again on this commit of this checkout. */
export function subjectOfProof(proof: Proof, checkout: string, base: string, mayLean: boolean): Subject {
  const { patch, naming, task, suite } = proof;
  const origin = scratchWorkOf(proof) ?? { kind: "elsewhere" };
  return { ...ON_ITS_OWN, checkout, tree: checkout, origin, base, patch, naming, task, suite, mayLean };
}

/** A change with no test of its own, for which only the project's checks can speak. */
export function subjectOfPatchAlone(checkout: string, base: string, patch: Patch): Subject {
  const origin = { kind: "elsewhere" } as const;
  return {
    ...ON_ITS_OWN,
    checkout,
    tree: checkout,
    origin,
    base,
    patch,
    naming: NO_COMMAND,
    task: "change",
    mayLean: false,
  };
}
