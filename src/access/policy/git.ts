import { atLeast } from "../../core/roles";
import type { Effect } from "../effects";
import { statOf } from "../zones";
import {
  covers,
  keepToScratch,
  objectInScratches,
  outsideOwnPaths,
  type PolicyObjection,
  REPORT,
  type Standing,
  workAt,
} from "./standing";

const KEEP_WORK = "that would take the user's uncommitted work with it";

export function objectToGit(effect: Effect & { kind: "git" }, standing: Standing): PolicyObjection | undefined {
  const { actor, zones } = standing;
  const folder = zones.of(effect.folder, false);
  if (atLeast(actor.access, "probe") && folder.zone === "temp") return undefined;
  if (atLeast(actor.access, "probe") && folder.zone === "scratches") return objectInScratches(folder.path, standing);
  if (!atLeast(actor.access, "edit")) {
    const instead =
      actor.access === "probe"
        ? "Read old versions with git show, or work in a clone under the temp folder."
        : "Hand it to an agent that may edit.";
    return { what: "changes the repository", instead };
  }
  const strays = keepToScratch("changes the repository", standing);
  if (strays) return strays;
  const paths = effect.paths.map((path) => zones.of(path, false, false).path);
  const work = workAt(standing, folder.path);
  const touchesWork = (path: string): boolean =>
    work?.changed.some((file) => covers(zones.relative(path), file)) ?? true;
  if (effect.action === "discard" || (effect.action === "restore" && paths.some(touchesWork))) {
    return {
      what: "discards changes",
      why: KEEP_WORK,
      instead: "Undo your own edits by editing; `away-team verify` tests without the fix.",
    };
  }
  if (effect.action === "stage-all" || paths.some((path) => statOf(path)?.isDirectory() && touchesWork(path))) {
    return { what: "stages files that you did not name", why: KEEP_WORK, instead: "Name each of your own files." };
  }
  if (folder.zone === "elsewhere" || folder.zone === "settings")
    return {
      what: `changes ${folder.path}`,
      why: "that is outside the repository",
      instead: `Work in a clone under the temp folder. ${REPORT}`,
      isOutside: true,
    };
  const takesWholeFiles = effect.action === "stage" || effect.action === "commit";
  const mixed = takesWholeFiles && work && paths.find(touchesWork);
  if (mixed)
    return {
      what: `takes all of ${zones.relative(mixed)}`,
      why: "the user has unfinished work in that file",
      instead: "Leave your change there uncommitted, and say so in your report.",
    };
  if (effect.action === "commit" && paths.length === 0 && work?.staged.length) {
    return {
      what: `would also commit ${work.staged[0]}`,
      why: "the user staged that",
      instead: "Use `git commit -m MESSAGE -- YOUR_FILES`.",
    };
  }
  return paths.map((path) => outsideOwnPaths(standing, zones.relative(path))).find(Boolean);
}
