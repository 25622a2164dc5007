import { resolve } from "node:path";
import { UsageError, UserError } from "../../core/errors";
import { commitOf } from "../../core/git";
import { type Machine, PROJECT_FOLDER } from "../../core/machine";
import { isInside, realPath, slashed } from "../../core/read";
import { requireCheckout } from "../../core/repository";
import { isTest, kindOf } from "../../instruments/files";
import { type Baseline, baselineAt, changedSince, differencesFrom, patchOf } from "../baseline";
import type { Patch } from "../content";
import { openBaseline } from "../open-runs";
import { type Scratch, scratchAround } from "../scratch/store";
import { baselineOf, changesIn, isLitter } from "../scratch/work";
import { leftBehind } from "./left-behind";
import { isNamed, type Naming } from "./split";

/** A patch to prove, and the tree that it is proven on. */
export interface Subject {
  tree: string;
  checkout: string;
  scratch: Scratch | undefined;
  base: string;
  uncommitted: string[];
  patch: Patch;
  /** What test runs left in the tree. Both sides start without it. */
  dropped: Patch;
  /** What the patch names but would land without. Both sides start without that too. */
  leftBehind: Patch;
  naming: Naming;
}

export interface Asked {
  command: string[];
  base: string | undefined;
  fix: string[];
  tests: string[];
}

const isDocumentation = (path: string): boolean =>
  kindOf(path) === "prose"
    ? !isTest(path) && !/(CMakeLists|requirements[^/]*|constraints)\.txt$/.test(path)
    : /(^|\/)(README|CHANGE(LOG|S)|NEWS|LICEN[CS]E|AUTHORS|TODO)$/.test(path);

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

function baselineFor(tree: string, given: string | undefined, started: Baseline | undefined): Baseline {
  if (!given) return started ?? baselineAt(defaultBase(tree));
  return { ...(started ?? baselineAt("")), commit: requireCommit(tree, given) };
}

/** Works out the patch from where the command was typed: a checkout, or a scratch. */
export function subjectOf({ command, base, fix, tests }: Asked, machine: Machine): Subject {
  const scratch = scratchAround(machine, machine.cwd);
  const tree = scratch?.path ?? requireCheckout(machine.cwd);
  const checkout = scratch?.checkout ?? tree;
  const started = scratch ? baselineOf(scratch) : openBaseline(machine, checkout);
  if (scratch && !started)
    throw new UserError(`Scratch ${scratch.id} is not whole. Run \`away-team scratch ${scratch.id}\`.`);
  const fromTop = (given: string): string => {
    const path = resolve(realPath(machine.cwd), given);
    const named = [path, realPath(path)].flatMap((each) =>
      [tree, checkout].flatMap((top) => (isInside(top, each) ? slashed(top, each) : [])),
    );
    if (named[0] === undefined) throw new UsageError(`${given} is outside the repository.`);
    return named[0];
  };
  const naming = { command, folder: fromTop("."), fix: fix.map(fromTop), tests: tests.map(fromTop) };
  const baseline = baselineFor(tree, base, started);
  const { work, dropped } = scratch
    ? changesIn(scratch, baseline)
    : { work: changedSince(tree, baseline).filter((path) => !isLitter(path)), dropped: [] };
  const unchanged = naming.fix.find((name) => !work.some((path) => isNamed(path, [name])));
  if (unchanged !== undefined) throw new UserError(`--fix names ${unchanged}, which has not changed.`);
  // In a checkout, what --fix leaves out is the user's own work.
  const isPart = (path: string): boolean =>
    !path.startsWith(`${PROJECT_FOLDER}/`) &&
    (Boolean(scratch) || fix.length === 0 || isTest(path) || isNamed(path, [...naming.fix, ...naming.tests]));
  const patch = patchOf(work.filter(isPart), tree, baseline, checkout);
  return {
    tree,
    checkout,
    scratch,
    base: baseline.commit,
    uncommitted: [...Object.keys(baseline.uncommitted), ...work.filter((path) => !isPart(path))],
    patch,
    leftBehind: scratch ? leftBehind(scratch, patch, dropped.filter(isLitter)) : [],
    dropped: patchOf(
      dropped.filter((path) => !isLitter(path)),
      tree,
      baseline,
      checkout,
    ),
    naming,
  };
}
