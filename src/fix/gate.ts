import { gateOf } from "../patch/proof/gates";
import type { WaitingPatch } from "../patch/waiting";

/** Why the user must answer before a patch lands: what its report says, and what its proof found. */
export const gateOfPatch = ({ story, proof }: WaitingPatch): string | undefined =>
  [story.gate, gateOf(proof)].filter(Boolean).join(", and ") || undefined;

export interface Consent {
  /** The user has said ahead that a proven patch may land, or that none may. */
  ahead: "land" | "wait" | undefined;
  canAsk: boolean;
}

/** What becomes of a proven patch. A gate is for the user alone, so nothing said ahead answers it. */
export function nextStep(gate: string | undefined, { ahead, canAsk }: Consent): "land" | "ask" | "wait" {
  if (ahead === "wait") return "wait";
  if (ahead === "land" && !gate) return "land";
  return canAsk ? "ask" : "wait";
}
