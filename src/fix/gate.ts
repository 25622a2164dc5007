import { gateOf } from "../patch/proof/gates";
import type { WaitingPatch } from "../patch/waiting";

/** Why the user must answer before a patch lands: what its report says, and what its proof found. */
export const gateOfPatch = ({ story, proof }: WaitingPatch): string | undefined =>
  [story.gate, gateOf(proof)].filter(Boolean).join(", and ") || undefined;

/** The same before it is pushed, which a patch that no test tells from the old code may not be unseen. */
export function gateOfPush(patch: WaitingPatch): string | undefined {
  const isOnlyChecked = patch.proof.verdict === "Checked";
  return gateOfPatch(patch) ?? (isOnlyChecked ? "no test tells it from the old code" : undefined);
}

export interface Consent {
  /** The user has said ahead that a proven patch may land, or be published too, or that none may. */
  ahead: "land" | "publish" | "wait" | undefined;
  canAsk: boolean;
}

/** What becomes of a proven patch. A gate is for the user alone, so nothing said ahead answers it. */
export function nextStep(gate: string | undefined, { ahead, canAsk }: Consent): "land" | "publish" | "ask" | "wait" {
  if (ahead === "wait") return "wait";
  if (ahead && !gate) return ahead;
  return canAsk ? "ask" : "wait";
}
