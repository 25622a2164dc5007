import { join } from "node:path";
import { UserError } from "../core/errors";
import { isTest } from "../core/files";
import { commitOf, git, isAncestor, shortCommit, splitNul, tryGit } from "../core/git";
import { isCheckout, realPath, slashed } from "../core/read";
import { redact } from "../core/redact";
import { requireCheckout } from "../core/repository";
import { plural } from "../core/values";
import { tempFilesIn } from "../fence/temp-files";
import type { CheckResult } from "../instruments/check/result";
import { differencesFrom } from "../patch/baseline";
import { type Contents, readContent } from "../patch/content";
import type { CopyOptions } from "../scratch/fill";
import { scratchAround } from "../scratch/records";
import { Relocation } from "../scratch/relocate";
import { ProvingCopy } from "./copy";
import { runOwnTest } from "./own-test";
import { pathsOfCommand } from "./test-material";
import { treeAt } from "./tree";

/** Git's own exit code for a commit that cannot be tested. */
const SKIP = 125;
const MAX_SKIPPED = 40;
/** How often the command must fail at HEAD before one run is taken to speak for a commit. */
const STEADY_RUNS = 4;
/** At the end, the commit before the culprit must pass this many times more, and the culprit fail. */
const CONFIRMING_RUNS = 3;

export interface Bisected {
  /** The first commit at which the command fails. Null where commits that do not build hide it among `candidates`. */
  commit: string | null;
  candidates: { commit: string; subject: string }[];
  files: string[];
  good: string;
  runs: number;
  skipped: string[];
  assertion: string[];
}

type State = "good" | "bad" | "skipped";
type Tester = (commit: string) => Promise<State>;

/** A failed set-up says nothing about the bug, unless HEAD fails in just that way. */
function stateOf(run: CheckResult, head: CheckResult): State {
  if (run.result === "passed") return "good";
  const isLikeHead = run.result === head.result && run.setupProblem === head.setupProblem;
  const isSetup = run.setupProblem !== null || run.result !== "failed" || run.exitCode === 126;
  return run.exitCode === SKIP || (isSetup && !isLikeHead) ? "skipped" : "bad";
}

/** Looks back in doubling steps. Past a commit that does not build it also tries the steps between. */
async function findGood(checkout: string, head: string, test: Tester): Promise<{ good: string; bad: string }> {
  const line = git(checkout, "rev-list", "--first-parent", head).trim().split("\n");
  let bad = 0;
  let unbuilt = line.length;
  const passesAt = async (back: number): Promise<boolean> => {
    const state = await test(line[back] ?? "");
    if (state === "skipped") unbuilt = Math.min(unbuilt, back);
    if (state === "bad") bad = back;
    if (state === "bad" && back > unbuilt) unbuilt = line.length;
    return state === "good";
  };
  const found = (back: number): { good: string; bad: string } => ({ good: line[back] ?? "", bad: line[bad] ?? "" });
  for (let step = 1; step < line.length * 2 - 2; step *= 2) {
    const back = Math.min(step, line.length - 1);
    if (await passesAt(back)) return found(back);
  }
  const middle = (): number => Math.floor((bad + unbuilt) / 2);
  for (let back = middle(); back > bad; back = middle()) if (await passesAt(back)) return found(back);
  if (git(checkout, "rev-parse", "--is-shallow-repository").trim() === "true")
    throw new UserError("No commit of this shallow clone passes. Fetch more history with `git fetch --unshallow`.");
  throw new UserError(
    "No earlier commit that was tried passes, so this may never have worked. Name one that does with --good.",
  );
}

/** Untracked files, uncommitted tests and the tests that the command names. They are there at every commit. */
function keptFiles(tree: string, command: string[], folder: string): Contents {
  const named = pathsOfCommand(command, folder, treeAt(tree)).named.filter(
    (path) => !path.startsWith("..") && isTest(path) && readContent(tree, path),
  );
  const uncommitted = differencesFrom(tree, "")
    .filter(({ path, status }) => /^(\?\?|A)/.test(status) || isTest(path))
    .map(({ path }) => path)
    .filter((path) => !isCheckout(join(tree, path)));
  return new Map([...uncommitted, ...named].map((path) => [path, readContent(tree, path)]));
}

function requireGood(checkout: string, given: string, head: string): string {
  const commit = commitOf(checkout, given);
  if (!commit) throw new UserError(`${given} names no commit.`);
  if (commit === head || !isAncestor(checkout, commit, head))
    throw new UserError(`${given} is not a commit before HEAD.`);
  return commit;
}

const FLAKY =
  "The command is flaky, so one run cannot tell a good commit from a bad one. Make it fail every time, as with a loop around it.";

/** The first commit at which a command fails. */
export async function bisect(given: string[], goodName: string | undefined, options: CopyOptions): Promise<Bisected> {
  const { machine, progress } = options;
  const tree = requireCheckout(machine.cwd);
  const scratch = scratchAround(machine, tree);
  const checkout = scratch?.checkout ?? tree;
  const head = commitOf(checkout, commitOf(tree, "HEAD") ?? "HEAD") ?? commitOf(checkout, "HEAD");
  if (!head) throw new UserError("This repository has no commit yet.");
  const named = goodName && requireGood(checkout, goodName, head);
  const folder = slashed(tree, realPath(machine.cwd));
  const kept = keptFiles(tree, given, folder);
  const command = given.map((word) => new Relocation([tree], checkout).text(word));
  using copy = await ProvingCopy.open(checkout, { ...options, progress: undefined });
  copy.lend(tempFilesIn(given.join(" "), machine));
  let runs = 0;
  const runAt = (commit: string): Promise<CheckResult> => {
    runs++;
    progress?.(`Run ${runs}, at ${shortCommit(commit)}`);
    copy.standOn({ commit, keepsDatabase: !scratch });
    copy.reset(kept);
    return runOwnTest(command, folder, copy);
  };
  try {
    const first = await runAt(head);
    if (first.result === "missing") throw new UserError(`${command[0]}: command not found.`);
    if (stateOf(first, first) !== "bad" || first.result === "no-tests")
      throw new UserError(
        `At HEAD the command does not fail (${first.result}). Uncommitted changes to code are left out.`,
      );
    const isQuick = first.seconds < 10;
    const requireSteady = async (commit: string, wanted: State, count: number): Promise<void> => {
      for (let run = 0; run < (isQuick ? count : 1); run++)
        if (stateOf(await runAt(commit), first) !== wanted) throw new UserError(FLAKY);
    };
    await requireSteady(head, "bad", STEADY_RUNS - 1);

    const states = new Map<string, State>([[head, "bad"]]);
    const withState = (wanted: State): string[] =>
      [...states].flatMap(([commit, state]) => (state === wanted ? commit : []));
    const test: Tester = async (commit) => {
      if (withState("skipped").length >= MAX_SKIPPED)
        throw new UserError(
          `${plural(MAX_SKIPPED, "commit")} could not be tested. Put the install or the build in the command.`,
        );
      const state = states.get(commit) ?? stateOf(await runAt(commit), first);
      states.set(commit, state);
      return state;
    };
    if (named && (await test(named)) !== "good") throw new UserError(`The command does not pass at ${goodName}.`);
    let { good, bad } = named ? { good: named, bad: head } : await findGood(checkout, head, test);
    const remaining = (): string[] =>
      git(checkout, "rev-list", "--bisect-all", bad, "--not", ...withState("good")).match(/^\w+/gm) ?? [];
    const untried = (): string | undefined => remaining().find((commit) => !states.has(commit));
    for (let next = untried(); next; next = untried()) {
      const state = await test(next);
      if (state === "bad") bad = next;
      if (state === "good") good = next;
    }
    await requireSteady(good, "good", CONFIRMING_RUNS);
    await requireSteady(bad, "bad", CONFIRMING_RUNS);

    const left = remaining();
    const before = left.length === 1 ? `${bad}^` : good;
    const commitSubject = (commit: string): string =>
      redact(git(checkout, "log", "-1", "--format=%as %s", commit).trim());
    return {
      commit: left.length === 1 ? bad : null,
      candidates: left.map((commit) => ({ commit, subject: commitSubject(commit) })),
      files: splitNul(tryGit(checkout, "diff-tree", "-r", "-z", "--name-only", before, bad)),
      good,
      runs,
      skipped: withState("skipped"),
      assertion: first.assertion,
    };
  } finally {
    progress?.(undefined);
  }
}
