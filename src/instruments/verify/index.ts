import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { UserError } from "../../core/errors";
import { git, splitNul, tryGit } from "../../core/git";
import { type Machine, PROJECT_FOLDER, tempFolder } from "../../core/machine";
import { findRepository, readText, realPath } from "../../core/read";
import { clip, plural, unique } from "../../core/values";
import { type Checked, runCheck } from "../check";
import { isTest } from "../files";
import { carry, copyWorkTree } from "./scratch";

export interface Request {
  command: string[];
  base: string | undefined;
  /** More files to count as tests, and so to keep in both runs. */
  tests: string[];
  seconds: number;
}

export interface Verified {
  proven: boolean;
  /** Why it is no proof. */
  reason: string | null;
  base: string;
  fixFiles: string[];
  testFiles: string[];
  without: Checked | null;
  with: Checked | null;
}

const INLINE_TESTS = /^#\[cfg\(test\)\]\s+(pub )?mod \w+ \{/m;

function baseOf(root: string, given: string | undefined): string {
  const revision = given ?? (git(root, "diff", "--name-only", "HEAD") ? "HEAD" : "HEAD~1");
  const commit = tryGit(root, "rev-parse", "--verify", "--short", "--end-of-options", `${revision}^{commit}`)?.trim();
  if (!commit)
    throw new UserError(
      given
        ? `${given} is not a commit.`
        : "No tracked file is modified and HEAD has no parent, so there is no fix to take away.",
    );
  return commit;
}

/** Puts the fix's files back as they were. Rust keeps tests in the file that they test, so that part stays new. */
function takeFixAway(root: string, copy: string, base: string, files: string[]): void {
  const old = new Set(splitNul(git(copy, "ls-tree", "-r", "-z", "--name-only", base)));
  for (const path of files) {
    rmSync(join(copy, path), { recursive: true, force: true });
    if (!old.has(path)) continue;
    git(copy, "--literal-pathspecs", "restore", `--source=${base}`, "--", path);
    const now = path.endsWith(".rs") ? (readText(join(root, path)) ?? "") : "";
    if (!INLINE_TESTS.test(now)) continue;
    const before = readText(join(copy, path)) ?? "";
    rmSync(join(copy, path));
    writeFileSync(join(copy, path), `${before.split(INLINE_TESTS)[0]}\n${now.slice(now.search(INLINE_TESTS))}`);
  }
}

function objectionWithout({ result, setupProblem, tests }: Checked): string | undefined {
  if (result === "passed") return "the tests pass without the fix, so they never showed the bug";
  if (result === "timed-out" || result === "interrupted")
    return `the run without the fix was ${result === "timed-out" ? "stopped at the time limit" : result}`;
  if (setupProblem) return `without the fix it fails for the wrong reason (${clip(setupProblem, 200)})`;
  return result === "no-tests" || tests?.failed === 0 ? "no test ran and failed without the fix" : undefined;
}

const OBJECTIONS_WITH: Partial<Record<Checked["result"], string>> = {
  failed: "the tests fail with the fix too",
  "no-tests": "no test ran with the fix",
};

/** Runs a test command in a scratch copy, first without the fix and then with it. */
export async function verifyFix(
  { command, base: given, tests, seconds }: Request,
  machine: Machine,
): Promise<Verified> {
  const root = findRepository(machine.cwd);
  if (!root) throw new UserError("verify needs a git repository.");
  const base = baseOf(root, given);
  const changed = unique(
    [
      git(root, "diff", "--name-only", "--no-renames", "--ignore-submodules", "-z", base),
      git(root, "ls-files", "-z", "--others", "--exclude-standard"),
    ].flatMap(splitNul),
  );
  const named = tests.map((path) => relative(root, realPath(join(machine.cwd, path))).replaceAll("\\", "/"));
  const countsAsTest = (path: string): boolean =>
    isTest(path) || named.some((each) => path === each || path.startsWith(`${each}/`));
  const fixFiles = changed.filter(
    (path) => !countsAsTest(path) && !path.startsWith(`${PROJECT_FOLDER}/`) && !path.endsWith("/"),
  );
  const found = { base, fixFiles, testFiles: changed.filter(countsAsTest), without: null, with: null };
  if (fixFiles.length === 0)
    return {
      proven: false,
      reason: `${changed.length > 0 ? `only ${plural(changed.length, "test file")}` : "nothing"} changed since ${base}, so there is no fix to prove`,
      ...found,
    };

  const scratch = realPath(mkdtempSync(join(tempFolder(machine), "away-team-verify-")));
  try {
    const copy = join(scratch, "tree");
    copyWorkTree(root, copy);
    const cwd = join(copy, relative(root, realPath(machine.cwd)));
    // An editable install would import the fixed original, and a bytecode file could outlive its source.
    const pythonPath = [machine.env.PYTHONPATH?.replaceAll(root, copy), copy, join(copy, "src")]
      .filter(Boolean)
      .join(delimiter);
    const env = { PWD: cwd, PYTHONPATH: pythonPath, PYTHONDONTWRITEBYTECODE: "1" };
    const run = (): Promise<Checked> => {
      mkdirSync(cwd, { recursive: true });
      return runCheck(
        command.map((word) => (word === root ? copy : word.replaceAll(`${root}/`, `${copy}/`))),
        { machine, seconds, cwd, env },
      );
    };

    takeFixAway(root, copy, base, fixFiles);
    const without = await run();
    const objection = objectionWithout(without);
    if (objection) return { proven: false, reason: objection, ...found, without };
    for (const path of fixFiles) carry(root, copy, path);
    const fixed = await run();
    const reason =
      fixed.result === "passed" ? null : (OBJECTIONS_WITH[fixed.result] ?? `the run with the fix was ${fixed.result}`);
    return { proven: !reason, reason, ...found, without, with: fixed };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
