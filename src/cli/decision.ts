import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { editByHand } from "../fix/by-hand";
import { type Consent, gateOfPatch, nextStep } from "../fix/gate";
import { proveOptions } from "../fix/options";
import { type Landed, type LandOptions, landPatch } from "../patch/land";
import { isProven } from "../patch/proof/record";
import { dropPatch, type WaitingPatch } from "../patch/waiting";
import { landedLines, patchLines } from "./patch-view";
import { type Answer, askChoice, askLine } from "./question";
import { progress } from "./terminal";

// The moment of decision, with which both `fix` and `run` end.

type Choice = "land" | "publish" | "revise" | "edit" | "later" | "discard";

const ANSWERS: Answer<Choice>[] = [
  { value: "land", key: "y", label: "Land it" },
  { value: "revise", key: "r", label: "Revise: type a correction, and the same conversation goes on" },
  { value: "edit", key: "e", label: "Edit it by hand, and prove it again" },
  { value: "later", key: "n", label: "Later: leave it waiting" },
  { value: "discard", key: "d", label: "Discard it" },
];

export type Decision =
  | { kind: "landed"; patch: WaitingPatch; landed: Landed; publishes: boolean }
  | { kind: "waits"; patch: WaitingPatch; message: string }
  | { kind: "failed"; patch: WaitingPatch; message: string }
  | { kind: "revise"; patch: WaitingPatch; correction: string }
  | { kind: "discarded"; patch: WaitingPatch };

export interface Deciding extends Consent {
  machine: Machine;
  checkout: string;
  say(...lines: string[]): void;
  /** Shown between the patch and the question. */
  costLines: string[];
  trust: LandOptions["trust"];
}

const optionsOf = ({ machine, checkout, trust }: Deciding): LandOptions => ({
  ...proveOptions(machine, checkout, progress),
  trust,
});

const asError = (error: unknown): UserError => {
  if (error instanceof UserError) return error;
  throw error;
};

async function show(patch: WaitingPatch, deciding: Deciding): Promise<void> {
  const preview = await landPatch(deciding.checkout, patch, { ...optionsOf(deciding), isDryRun: true }).catch(asError);
  const branch = preview instanceof UserError || preview.inWorkingFiles ? undefined : preview.branch;
  deciding.say("", ...patchLines(patch, branch), "", ...deciding.costLines);
}

const landCommand = ({ proof }: WaitingPatch): string =>
  `away-team land ${proof.id}${isProven(proof) ? "" : " --unproven"}`;

async function land(patch: WaitingPatch, deciding: Deciding, publishes: boolean): Promise<Decision> {
  const landed = await landPatch(deciding.checkout, patch, optionsOf(deciding)).catch(asError);
  if (landed instanceof UserError)
    return { kind: "failed", patch, message: `${landed.message}\nThe patch waits: ${landCommand(patch)}` };
  deciding.say(...landedLines(landed));
  return { kind: "landed", patch, landed, publishes };
}

function choose(patch: WaitingPatch, deciding: Deciding, isEdited: boolean): Choice {
  const gate = gateOfPatch(patch);
  const step = isEdited ? "ask" : nextStep(gate, deciding);
  if (step !== "ask") return step === "land" ? "land" : "later";
  const isLanding = ({ value }: Answer<Choice>): boolean => value === "land" || value === "publish";
  const isOffered = (answer: Answer<Choice>): boolean =>
    (isProven(patch.proof) || !isLanding(answer)) && (answer.value !== "edit" || patch.proof.method === "copy");
  const question = isProven(patch.proof) ? "Land this patch?" : "It is not proven. What now?";
  return askChoice(gate ? `${question} Look closely: ${gate}.` : question, ANSWERS.filter(isOffered), "later");
}

/** Shows a proven patch, and does with it what the user says or has said ahead. */
export async function decideOnPatch(proven: WaitingPatch, deciding: Deciding): Promise<Decision> {
  let patch = proven;
  await show(patch, deciding);
  for (;;) {
    const choice = choose(patch, deciding, patch !== proven);
    if (choice === "land" || choice === "publish") return land(patch, deciding, choice === "publish");
    if (choice === "discard") {
      dropPatch(deciding.machine, patch.proof);
      deciding.say("Discarded.");
      return { kind: "discarded", patch };
    }
    if (choice === "later") {
      const gate = gateOfPatch(patch);
      const message = `${gate ? `It waits for you, since ${gate}.` : "The patch waits."} To land it: ${landCommand(patch)}`;
      deciding.say(message);
      return { kind: "waits", patch, message };
    }
    const correction = choice === "revise" ? askLine("What should change?") : undefined;
    if (correction) return { kind: "revise", patch, correction };
    if (choice !== "edit") continue;
    const { proof = patch.proof, news } = await editByHand(patch, optionsOf(deciding));
    patch = { ...patch, proof };
    if (news) deciding.say(news);
    else await show(patch, deciding);
  }
}
