import { posix } from "node:path";
import type { Denial } from "../../core/event";
import { atLeast } from "../../core/roles";
import type { Effect, WriteKind } from "../effects";
import { isSetupFile } from "../setup-files";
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

/** Where builds and package managers keep what they fetch. */
const CACHE =
  /\/(\.(cache|npm|pnpm-store|m2\/repository|gradle\/caches|cargo\/(registry|git)|nuget\/packages|virtualenvs|venvs?|pyenv\/versions)|go\/pkg|Library\/Caches|envs)(\/|$)/;

/** A path in a scratch, from the top of the copy. */
const pathInScratch = (path: string, { zones }: Standing): string =>
  posix.relative(zones.scratches, path).split("/").slice(3).join("/") || ".";

export function objectToWrite(effect: Effect & { kind: "write" }, standing: Standing): PolicyObjection | undefined {
  const { actor, zones } = standing;
  const removes = effect.how === "remove";
  const { zone, path } = zones.of(effect.path, removes || effect.how === "tree", !removes);
  if (zone === "device" || (zone === "temp" && atLeast(actor.access, "probe"))) return undefined;
  if (zone === "scratches" && atLeast(actor.access, "probe"))
    return (
      objectInScratches(path, standing) ??
      outsideOwnPaths(standing, pathInScratch(path, standing), effect.how === "folder")
    );
  const relative = zones.relative(path);
  const known = relative === "." ? "files in the repository" : relative;
  const shown = zone === "unknown" ? "a path that is not known until it runs" : known;
  const what = `${removes ? "removes" : "writes"} ${shown}`;
  if (actor.access === "look")
    return { what, instead: "Print the result, or hand the change to an agent that may edit." };
  if (actor.access === "probe") return { what, instead: "Work in your scratch, or in a folder from mktemp -d." };

  if (zone === "settings" || isSetupFile(relative, removes))
    return {
      what,
      why: "that is the crew's own setup",
      instead: "Ask the user to change it.",
      isOutside: zone !== "repository",
    };
  if (zone === "elsewhere" && (removes || !CACHE.test(path)))
    return {
      what,
      why: "that is outside the repository",
      instead: `Work in the repository, or in a folder from mktemp -d. ${REPORT}`,
      isOutside: true,
    };
  const strays = zone === "repository" ? keepToScratch(what, standing) : undefined;
  if (strays) return strays;
  const loss = zone === "repository" ? lossAt(path, effect.how, standing) : undefined;
  return loss ? { what, ...loss } : outsideOwnPaths(standing, relative, effect.how === "folder");
}

/** What of the user's a change in the repository would destroy. */
function lossAt(path: string, how: WriteKind, standing: Standing): Pick<Denial, "why" | "instead"> | undefined {
  const relative = standing.zones.relative(path);
  const removes = how === "remove";
  // In another worktree this takes its baseline, before the agent's first write there.
  const work = workAt(standing, path);
  if (removes && (/^(\.|\*|\.git(\/.*)?|\/.*)$/.test(relative) || work?.changed.some((file) => covers(relative, file))))
    return {
      why: "that would destroy the user's uncommitted work",
      instead: "Remove only files that you made, by name.",
    };
  const root = standing.zones.rootOf(path);
  const { keepsakeAt } = require("../ignored") as typeof import("../ignored");
  const kept = root && (removes || how === "file") && keepsakeAt(root, relative, removes, work?.since);
  return kept
    ? {
        why: `git ignores ${kept}, and cannot bring it back`,
        instead: `Work on a copy under the temp folder. ${REPORT}`,
      }
    : undefined;
}
