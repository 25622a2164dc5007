import type { Denial } from "../../core/event";
import { clip, oneLine } from "../../core/values";
import { type Effect, UNKNOWN } from "../effects";
import { objectToAction } from "./actions";
import { objectToGit } from "./git";
import type { PolicyObjection, Standing } from "./standing";
import { objectToWrite } from "./writes";

function objectionTo(effect: Effect, standing: Standing): PolicyObjection | undefined {
  switch (effect.kind) {
    case "write":
      return objectToWrite(effect, standing);
    case "git":
      return objectToGit(effect, standing);
    case "action":
      return objectToAction(effect, standing);
    case "land":
      return standing.actor.lands || (effect.publishes && standing.actor.access === "publish")
        ? undefined
        : {
            what: "commits a patch",
            why: "only a lead may do that, in a run that may edit",
            instead: "Leave the patch waiting, and report.",
          };
  }
}

/** Why this agent may not have this effect, or undefined when it may. */
export function objectTo(effect: Effect, standing: Standing): Denial | undefined {
  const objection = objectionTo(effect, standing);
  if (!objection) return undefined;
  const { name, access } = standing.actor;
  const subject = effect.by.startsWith("a ") ? effect.by : `\`${clip(effect.by, 60)}\``;
  const what = oneLine(`${subject} ${clip(objection.what, 160)}`).replaceAll(UNKNOWN, "…");
  return { why: `${name} has ${access} access`, ...objection, what };
}
