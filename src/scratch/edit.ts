import { resolve } from "node:path";
import { UsageError, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { isInside, realPath, slashed, statOf } from "../core/read";
import { applyEdit, type Edit } from "../instruments/edit";
import { type Content, contentText, isSame, readContent, withText, writeContents } from "../patch/content";
import { scratchAround } from "./records";

/** Makes all of these edits in the scratch that `machine` stands in, or none. Returns the paths. */
export function editScratch(edits: Edit[], machine: Machine, isDryRun: boolean): string[] {
  const scratch = scratchAround(machine, machine.cwd);
  if (!scratch || scratch.proves) throw new UsageError("edit works only in a scratch. Name one with --in.");
  const contents = new Map<string, Content | null>();
  for (const edit of edits) {
    const file = realPath(resolve(machine.cwd, edit.path));
    const path = slashed(scratch.path, file);
    if (!isInside(scratch.path, file) || /^$|(^|\/)\.git(\/|$)/i.test(path))
      throw new UserError(`${edit.path} is not a file of the scratch. Nothing was changed.`);
    const old = contents.get(path) ?? readContent(scratch.path, path) ?? { mode: "100644", data: "" };
    if (!isSame(old, withText(old, contentText(old))) || old.mode === "120000" || statOf(file)?.isDirectory())
      throw new UserError(`${edit.path} is not UTF-8 text. Nothing was changed.`);
    contents.set(path, withText(old, applyEdit(contentText(old), edit)));
  }
  if (!isDryRun) writeContents(scratch.path, contents);
  return [...contents.keys()];
}
