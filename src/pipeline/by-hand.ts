import { spawnSync } from "node:child_process";
import { UserError } from "../core/errors";
import { tryGit } from "../core/git";
import { firstFew } from "../core/values";
import { pathsIn, readContent } from "../patch/content";
import { rebasePatch } from "../patch/merge";
import type { ProofResult } from "../proof/result";
import { subjectInScratch } from "../proof/subject";
import { vacateScratch } from "../proof/untried";
import { endLease, newId } from "../scratch/records";
import { scratchWorkOf } from "../store/proof";
import type { WaitingPatch } from "../store/stories";
import { assignScratch, fillAssigned } from "../waiting/assign";
import { proveOptions } from "./options";
import type { Pipeline } from "./parts";
import { proveAndRecord } from "./verify";

/** Opens a waiting patch's files in git's editor, in a scratch, and proves what the user makes of them. The story stays. */
export async function editByHand({ proof, story }: WaitingPatch, pipeline: Pipeline): Promise<ProofResult> {
  const options = proveOptions(pipeline);
  const { machine } = options;
  const commit = story.isPinned ? proof.base : undefined;
  const overlaps = commit ? [] : rebasePatch(proof.patch, (path) => readContent(proof.checkout, path)).overlaps;
  if (overlaps.length > 0)
    throw new UserError(`Your checkout has changed under the patch at ${firstFew(overlaps, 5)}. It waits as it was.`);
  const holder = `edit-${newId()}`;
  const purpose = { holder, commit, restores: proof.id };
  const scratch = assignScratch(machine, proof.checkout, purpose, scratchWorkOf(proof)?.id);
  try {
    await fillAssigned(scratch, options);
    const editor = tryGit(proof.checkout, "var", "GIT_EDITOR")?.trim();
    if (!editor) throw new UserError("No editor is set. Set EDITOR, or `git config core.editor`.");
    const files = pathsIn(proof.patch.filter(({ after }) => after)).map((path) => `./${path}`);
    // As git does, the setting is taken for a shell line. Standard input may have held the report, so the editor gets the terminal.
    const line = `${editor} "$@" </dev/tty`;
    spawnSync("sh", ["-c", line, "editor", ...files], { cwd: scratch.path, env: machine.env, stdio: "inherit" });
    const subject = {
      ...subjectInScratch(scratch, proof.naming),
      task: proof.task,
      suite: proof.suite,
      awaitsReport: false,
    };
    return await proveAndRecord(subject, options);
  } finally {
    vacateScratch(scratch, machine);
    endLease(scratch, holder);
  }
}
