import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../../core/errors";
import { commitOf, git, gitBytes, gitSettings, NO_REPOSITORY_VARIABLES, shortCommit, splitNul } from "../../core/git";
import type { Machine } from "../../core/machine";
import { runLimited } from "../../core/process";
import { redact } from "../../core/redact";
import { isDefaultBranch } from "../../core/repository";
import { PRODUCT } from "../../core/roles";
import { clip, firstFew } from "../../core/values";
import { submoduleOf } from "../baseline";
import { contentText, isSame, type Patch, pathsIn, readContent, writeContents } from "../content";
import { type Proof, scratchOf, stillHolds } from "../proof/record";
import { startAfresh } from "../scratch/work";
import {
  branchOf,
  carryToIndex,
  changingHistory,
  folderOf,
  isInTheWay,
  type Landing,
  landingsIn,
  restoreBranch,
  saveLandings,
} from "./landing";
import { asStored, type Contents, merge, stage, storedIn } from "./merge";

const HOOK_SECONDS = 1800;

export interface Landed {
  proof: string;
  /** Null in a dry run. */
  commit: string | null;
  branch: string;
  files: string[];
  notes: string[];
}

/** Whether a commit here must first have a branch of its own. */
export function needsBranch(checkout: string): boolean {
  const setting = gitSettings(checkout, "away-team.branch").at(-1)?.toLowerCase() ?? "new";
  if (setting !== "current" && setting !== "new")
    throw new UserError(`git config away-team.branch is ${setting}, and can be current or new.`);
  const branch = branchOf(checkout);
  return !branch || (setting === "new" && isDefaultBranch(checkout, branch));
}

function freeBranch(checkout: string, message: string): string {
  const words = (message.split("\n")[0] ?? "")
    .replace(/^\w+(\(.*?\))?!?: /, "")
    .normalize("NFKD")
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const slug = words?.slice(0, 6).join("-").slice(0, 50) || "fix";
  // Git cannot have both a branch and a folder of branches by one name.
  const wanted = `${PRODUCT}${commitOf(checkout, `refs/heads/${PRODUCT}`) ? "-" : "/"}${slug}`;
  let name = wanted;
  for (let count = 2; commitOf(checkout, `refs/heads/${name}`); count++) name = `${wanted}-${count}`;
  return name;
}

/** What the commit and the files will hold. An overlap is refused here, before anything is changed. */
function planLanding(checkout: string, { patch }: Proof, parent: string): { committed: Contents; files: Patch } {
  const paths = pathsIn(patch);
  const nested = paths.find((path) => submoduleOf(checkout, path));
  if (nested)
    throw new UserError(`${nested} lies in a submodule, which needs a commit of its own. Nothing was changed.`);
  const head = storedIn(checkout, paths, parent);
  const index = storedIn(checkout, paths);
  const overlaps: string[] = [];
  const committed: Contents = new Map();
  const files = patch.map(({ path, before, after }) => {
    const inHead = merge(
      checkout,
      asStored(checkout, path, before),
      head.get(path) ?? null,
      asStored(checkout, path, after),
    );
    const inIndex = merge(checkout, head.get(path) ?? null, index.get(path) ?? null, inHead.content);
    const present = readContent(checkout, path);
    const inFile = merge(checkout, before, present, after);
    const line =
      inFile.overlap ??
      inHead.overlap ??
      inIndex.overlap ??
      (after && isInTheWay(checkout, path, patch) ? 0 : undefined);
    if (line !== undefined) overlaps.push(line ? `${path}:${line}` : path);
    committed.set(path, inHead.content);
    return { path, before: present, after: inFile.content };
  });
  if (overlaps.length > 0)
    throw new UserError(
      `The patch overlaps other work at ${firstFew(overlaps, 8)}. Nothing was changed. Commit or move that work, or prove the fix again on top of it.`,
    );
  if (paths.every((path) => isSame(head.get(path) ?? null, committed.get(path) ?? null)))
    throw new UserError("HEAD holds this patch already.");
  return { committed, files };
}

/** Commits through an index of our own, with the repository's hooks, identity and signing. */
async function commitOnly(
  checkout: string,
  committed: Contents,
  parent: string,
  message: string,
  machine: Machine,
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(folderOf(checkout), `index-${process.pid}`) };
  try {
    gitBytes(checkout, ["read-tree", parent], { env });
    stage(checkout, committed, parent, env);
    const launch = {
      machine,
      cwd: checkout,
      seconds: HOOK_SECONDS,
      input: message,
      env: { ...NO_REPOSITORY_VARIABLES, ...env },
      keepsTerminal: true,
    };
    const { code, output } = await runLimited(["git", "commit", "--quiet", "--file=-"], launch);
    const commit = commitOf(checkout, "HEAD");
    if (commit && commit !== parent) return commit;
    throw new UserError(
      `git commit failed (exit ${code}), and nothing was changed:\n${clip(redact(output).trim(), 3000)}`,
    );
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

/** The paths that a commit hook rewrote. One that swept the user's own work into the commit is an error. */
function rewrittenIn(
  checkout: string,
  commit: string,
  { parent, files }: Landing,
  committed: Contents,
  dirty: string[],
): string[] {
  const paths = [
    ...new Set([
      ...committed.keys(),
      ...splitNul(git(checkout, "diff-tree", "-r", "-z", "--name-only", parent, commit)),
    ]),
  ];
  const found = storedIn(checkout, paths, commit);
  const rewritten = paths.filter(
    (path) => !committed.has(path) || !isSame(found.get(path) ?? null, committed.get(path) ?? null),
  );
  const holdsUsersWork = (path: string): boolean => {
    const file = files.find((each) => each.path === path);
    return file
      ? contentText(asStored(checkout, path, file.after)) !== contentText(committed.get(path) ?? null)
      : dirty.includes(path);
  };
  const swept = rewritten.filter(holdsUsersWork);
  if (swept.length > 0)
    throw new UserError(
      `A commit hook added your uncommitted work in ${firstFew(swept, 5)} to the commit, so it was taken back.`,
    );
  return rewritten;
}

function notesOn({ base, uncommitted }: Proof, parent: string): string[] {
  return [
    ...(uncommitted.length > 0
      ? [`The proof ran on top of uncommitted work, which this commit leaves out: ${firstFew(uncommitted, 5)}.`]
      : []),
    ...(base === parent ? [] : [`HEAD has moved since the proof, which ran on ${shortCommit(base)}.`]),
  ];
}

/** A file that changed while the commit hooks ran may hold a hook's tidying or the user's typing. It is saved before it is put back. */
function setEditsAside(checkout: string, files: Patch): string | undefined {
  const edits = new Map(
    files.flatMap(({ path, before, after }) => {
      const present = readContent(checkout, path);
      return present && !isSame(present, before) && !isSame(present, after) ? [[path, present] as const] : [];
    }),
  );
  if (edits.size === 0) return undefined;
  const folder = mkdtempSync(join(folderOf(checkout), "edits-"));
  writeContents(folder, edits);
  return `${firstFew([...edits.keys()], 5)} changed meanwhile. That version is saved in ${folder}.`;
}

async function carryOut(
  checkout: string,
  landing: Landing,
  committed: Contents,
  message: string,
  machine: Machine,
): Promise<Landing & { rewritten: string[] }> {
  const { parent, from, branch, files } = landing;
  const earlier = landingsIn(checkout);
  const dirty = splitNul(git(checkout, "status", "--porcelain", "-z", "-uall", "--no-renames")).map((entry) =>
    entry.slice(3),
  );
  saveLandings(checkout, [...earlier, landing]);
  let commit: string;
  let rewritten: string[];
  try {
    // Commit hooks read the files, so those come first.
    writeContents(checkout, new Map(files.map(({ path, after }) => [path, after])));
    if (branch !== from) {
      git(checkout, "branch", "--no-track", branch, parent);
      git(
        checkout,
        "symbolic-ref",
        "-m",
        `checkout: moving from ${from ?? parent} to ${branch}`,
        "HEAD",
        `refs/heads/${branch}`,
      );
    }
    commit = await commitOnly(checkout, committed, parent, message, machine);
    rewritten = rewrittenIn(checkout, commit, landing, committed, dirty);
  } catch (error) {
    restoreBranch(checkout, landing);
    const setAside = setEditsAside(checkout, files);
    writeContents(checkout, new Map(files.map(({ path, before }) => [path, before])));
    saveLandings(checkout, earlier);
    throw setAside ? new UserError(`${messageOf(error)}\n${setAside}`) : error;
  }
  carryToIndex(checkout, parent, commit);
  const added = storedIn(
    checkout,
    rewritten.filter((path) => !committed.has(path)),
    parent,
  );
  const touched = [...files, ...[...added].map(([path, before]) => ({ path, before, after: null }))];
  const finished = {
    ...landing,
    commit,
    files: touched.map((file) =>
      rewritten.includes(file.path) ? { ...file, after: readContent(checkout, file.path) } : file,
    ),
  };
  saveLandings(checkout, [...earlier, finished]);
  return { ...finished, rewritten };
}

/** Commits a proven patch, and nothing else. */
export function landPatch(
  checkout: string,
  proof: Proof,
  message: string,
  machine: Machine,
  isDryRun = false,
): Promise<Landed> {
  const work = async (recovered?: Landing): Promise<Landed> => {
    const files = pathsIn(proof.patch);
    if (recovered?.proof === proof.id)
      return { proof: proof.id, commit: recovered.commit ?? null, branch: recovered.branch, files, notes: [] };
    const parent = commitOf(checkout, "HEAD");
    if (!parent) throw new UserError("This repository has no commit yet.");
    const plan = planLanding(checkout, proof, parent);
    const from = branchOf(checkout);
    const branch = from && !needsBranch(checkout) ? from : freeBranch(checkout, message);
    const result = { proof: proof.id, commit: null, branch, files, notes: notesOn(proof, parent) };
    if (isDryRun) return result;
    const landing: Landing = { version: 1, proof: proof.id, parent, from, branch, files: plan.files };
    const { commit = null, rewritten } = await carryOut(checkout, landing, plan.committed, message, machine);
    const scratch = scratchOf(machine, proof);
    if (scratch && stillHolds(machine, proof)) startAfresh(scratch);
    if (rewritten.length > 0)
      result.notes.push(`A commit hook rewrote ${firstFew(rewritten, 5)}, so the commit is not quite what was proven.`);
    return { ...result, commit };
  };
  return isDryRun ? work() : changingHistory(checkout, `away-team land ${proof.id}`, work);
}
