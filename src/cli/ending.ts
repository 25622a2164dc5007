import type { Ending } from "../api/events";
import type { Decision } from "./decision";

/** A conversation's `end` event, once its patch has been decided on. */
export function endingAfter(decision: Exclude<Decision, { kind: "revise" }>, ending: Ending): Ending {
  const { verdict, id } = decision.patch.proof;
  const decided = { ...ending, verdict, proof: id, landed: null, question: null };
  switch (decision.kind) {
    case "landed": {
      const { landed, published } = decision;
      return { ...decided, outcome: "done", verdict: landed?.verdict ?? verdict, landed, published };
    }
    case "waits":
      return { ...decided, outcome: "gate", question: decision.message };
    case "failed":
      return { ...decided, outcome: "failed", error: decision.message };
    case "discarded":
      return { ...decided, outcome: "done", proof: null };
  }
}
