import { UserError } from "../core/errors";
import { commitOf, git, isAncestor, runGit, shortCommit, splitNul } from "../core/git";
import { realPath, slashed } from "../core/read";
import { redact } from "../core/redact";
import { requireCheckout } from "../core/repository";
import { plural } from "../core/values";
import type { CheckResult } from "../instruments/check";
import { isTest } from "../instruments/files";
import { differencesFrom } from "./baseline";
import { readContent } from "./content";
import { ProvingGround } from "./proof/ground";
import { pathsOfCommand } from "./proof/test-material";
import type { CopyOptions } from "./scratch/fill";
import { scratchAround } from "./scratch/store";

/** Git's own exit code for a commit that cannot be tested. */
const SKIP = 125;
const MAX_SKIPPED = 40;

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

/** A failed set-up says nothing about the bug, unless HEAD fails in just that way. */
function stateOf(run: CheckResult, head: CheckResult): State {
  if (run.result === "interrupted") throw new UserError("Interrupted.");
  if (run.result === "passed") return "good";
  const isLikeHead = run.result === head.result && run.setupProblem === head.setupProblem;
  const isSetup = run.setupProblem !== null || run.result !== "failed" || run.exitCode === 126;
  return run.exitCode === SKIP || (isSetup && !isLikeHead) ? "skipped" : "bad";
}

/** Looks back in doubling steps. Past a commit that does not build it also tries the steps between. */
async function findGood(
  tree: string,
  test: (commit: string) => Promise<State>,
): Promise<{ good: string; bad: string }> {
  const line = git(tree, "rev-list", "--first-parent", "HEAD").trim().split("\n");
  let bad = 0;
  let unbuilt = line.length;
  const tryAt = async (back: number): Promise<boolean> => {
    const state = await test(line[back] ?? "");
    if (state === "bad") bad = back;
    if (state !== "good")
      unbuilt = state === "bad" && back > unbuilt ? line.length : state === "bad" ? unbuilt : Math.min(unbuilt, back);
    return state === "good";
  };
  const found = (back: number): { good: string; bad: string } => ({ good: line[back] ?? "", bad: line[bad] ?? "" });
  for (let step = 1; step < line.length * 2 - 2; step *= 2)
    if (await tryAt(Math.min(step, line.length - 1))) return found(Math.min(step, line.length - 1));
  for (let back = (bad + unbuilt) >> 1; back > bad; back = (bad + unbuilt) >> 1)
    if (await tryAt(back)) return found(back);
  throw new UserError(
    "No earlier commit that was tried passes, so this may never have worked. Name one that does with --good.",
  );
}

/** The first commit at which a command fails. Untracked files, uncommitted tests and those that it names are there at every commit. */
export async function bisect(command: string[], given: string | undefined, options: CopyOptions): Promise<Bisected> {
  const { machine, progress } = options;
  const tree = requireCheckout(machine.cwd);
  const head = commitOf(tree, "HEAD");
  const named = given && commitOf(tree, given);
  if (!head) throw new UserError("This repository has no commit yet.");
  if (given && !named) throw new UserError(`${given} names no commit.`);
  if (given && !(named && named !== head && isAncestor(tree, named, head)))
    throw new UserError(`${given} is not a commit before HEAD.`);
  const isKept = ({ path, status }: { path: string; status: string }): boolean =>
    /^(\?\?|A)/.test(status) || isTest(path);
  const folder = slashed(tree, realPath(machine.cwd));
  const tests = pathsOfCommand(command, folder, tree).named.filter(
    (path) => !path.startsWith("..") && isTest(path) && readContent(tree, path),
  );
  const uncommitted = differencesFrom(tree, "")
    .filter(isKept)
    .map(({ path }) => path);
  const kept = new Map([...uncommitted, ...tests].map((path) => [path, readContent(tree, path)]));
  using ground = new ProvingGround(tree, scratchAround(machine, tree)?.checkout ?? tree, options);
  const states = new Map<string, State>();
  const runAt = (commit: string): Promise<CheckResult> => {
    progress?.(`Run ${states.size + 1}, at ${shortCommit(commit)}`);
    return ground.run(command, folder, kept, (copy) => git(copy, "checkout", "--quiet", "--force", "--detach", commit));
  };
  try {
    const first = await runAt(head);
    if (first.result === "missing") throw new UserError(`${command[0]}: command not found.`);
    if (stateOf(first, first) !== "bad" || first.result === "no-tests")
      throw new UserError(
        `At HEAD the command does not fail (${first.result}). Uncommitted changes to code are left out.`,
      );
    states.set(head, "bad");
    const skipped = (): string[] => [...states].flatMap(([commit, state]) => (state === "skipped" ? commit : []));
    const test = async (commit: string): Promise<State> => {
      if (skipped().length >= MAX_SKIPPED)
        throw new UserError(
          `${plural(MAX_SKIPPED, "commit")} could not be tested. Put the install or the build in the command.`,
        );
      const state = states.get(commit) ?? stateOf(await runAt(commit), first);
      states.set(commit, state);
      return state;
    };
    if (named && (await test(named)) !== "good") throw new UserError(`The command does not pass at ${given}.`);
    let { good, bad } = named ? { good: named, bad: head } : await findGood(tree, test);
    const goods = [good];
    for (;;) {
      const left = git(tree, "rev-list", "--bisect-all", bad, "--not", ...goods).match(/^\w+/gm) ?? [];
      const next = left.find((commit) => !states.has(commit));
      if (next) {
        const state = await test(next);
        if (state === "bad") bad = next;
        if (state === "good") good = next;
        if (state === "good") goods.push(next);
        continue;
      }
      return {
        commit: left.length === 1 ? bad : null,
        candidates: left.map((commit) => ({
          commit,
          subject: redact(git(tree, "log", "-1", "--format=%as %s", commit).trim()),
        })),
        files: splitNul(
          runGit(tree, [
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            left.length === 1 ? `${bad}^` : good,
            bad,
          ]).stdout.toString(),
        ),
        good,
        runs: states.size,
        skipped: skipped(),
        assertion: first.assertion,
      };
    }
  } finally {
    progress?.(undefined);
  }
}
