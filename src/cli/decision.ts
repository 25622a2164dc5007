import type { Published } from "../api/events";
import { asUserError, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { editByHand } from "../fix/by-hand";
import { type Consent, gateOfPatch, gateOfPush, nextStep } from "../fix/gate";
import { proveOptions } from "../fix/options";
import { type Landed, type LandOptions, landPatch } from "../patch/land";
import { isProven } from "../patch/proof/record";
import { leansOnUncommitted } from "../patch/proof/text";
import { dropPatch, type WaitingPatch } from "../patch/waiting";
import { canPublishFrom } from "../publish";
import { landedLines, patchLines } from "./patch-view";
import { landAndPublish } from "./publishing";
import { type Answer, askChoice, askLine } from "./question";
import { progress, type Say } from "./terminal";

// The moment of decision, with which both `fix` and `run` end.

type Choice = "land" | "publish" | "revise" | "edit" | "later" | "discard";

const ANSWERS: Answer<Choice>[] = [
  { value: "land", key: "y", label: "Land it" },
  { value: "publish", key: "p", label: "Land it, push it, and open or refresh its pull request" },
  { value: "revise", key: "r", label: "Revise: type a correction, and the same conversation goes on" },
  { value: "edit", key: "e", label: "Edit it by hand, and prove it again" },
  { value: "later", key: "n", label: "Later: leave it waiting" },
  { value: "discard", key: "d", label: "Discard it" },
];

export type Decision =
  | { kind: "landed"; patch: WaitingPatch; landed: Landed | null; published: Published | null }
  | { kind: "waits"; patch: WaitingPatch; message: string }
  | { kind: "failed"; patch: WaitingPatch; message: string }
  | { kind: "revise"; correction: string }
  | { kind: "discarded"; patch: WaitingPatch };

export interface Deciding extends Consent {
  machine: Machine;
  checkout: string;
  say: Say;
  /** Shown between the patch and the question. */
  costLines: string[];
  trust: LandOptions["trust"];
  isDraft?: boolean;
}

const optionsOf = ({ machine, checkout, trust }: Deciding): LandOptions => ({
  ...proveOptions(machine, checkout, progress),
  trust,
});

async function show(patch: WaitingPatch, deciding: Deciding): Promise<void> {
  const preview = await landPatch(deciding.checkout, patch, { ...optionsOf(deciding), isDryRun: true }).catch(
    asUserError,
  );
  const isElsewhere = preview instanceof UserError || preview.inWorkingFiles || patch.story.pullRequest;
  const branch = isElsewhere ? undefined : preview.branch;
  deciding.say("", ...patchLines(patch, branch), "", ...deciding.costLines);
}

const landCommand = ({ proof }: WaitingPatch, publishes: boolean, { isDraft }: Deciding): string =>
  [
    `away-team land ${proof.id}`,
    !isProven(proof) && "--unproven",
    publishes && "--pr",
    publishes && isDraft && "--draft",
  ]
    .filter(Boolean)
    .join(" ");

/** A review's patch has no other way to go. */
const isToPublish = ({ story }: WaitingPatch, { ahead }: Deciding): boolean =>
  ahead === "publish" || Boolean(story.pullRequest);

const gateFor = (patch: WaitingPatch, deciding: Deciding): string | undefined =>
  isToPublish(patch, deciding) ? gateOfPush(patch) : gateOfPatch(patch);

async function land(patch: WaitingPatch, deciding: Deciding, publishes: boolean): Promise<Decision> {
  const { checkout, say, isDraft = false } = deciding;
  try {
    if (publishes) {
      const result = await landAndPublish(checkout, patch, { ...optionsOf(deciding), isDraft }, say);
      return { kind: "landed", patch, ...result };
    }
    const landed = await landPatch(checkout, patch, optionsOf(deciding));
    say(...landedLines(landed));
    return { kind: "landed", patch, landed, published: null };
  } catch (error) {
    const rest = publishes ? "Nothing is lost. To finish" : "The patch waits";
    const message = `${asUserError(error).message}\n${rest}: ${landCommand(patch, publishes, deciding)}`;
    return { kind: "failed", patch, message };
  }
}

function isOffered(choice: Choice, { proof, story }: WaitingPatch, { checkout }: Deciding): boolean {
  if (choice === "land") return isProven(proof) && !story.pullRequest;
  if (choice === "publish") return isProven(proof) && !leansOnUncommitted(proof) && canPublishFrom(checkout);
  return choice !== "edit" || proof.method === "copy";
}

function choose(patch: WaitingPatch, deciding: Deciding, isEdited: boolean): Choice {
  const gate = gateFor(patch, deciding);
  // To agree to a landing is not to agree to a push.
  const ahead = patch.story.pullRequest && deciding.ahead === "land" ? undefined : deciding.ahead;
  const step = isEdited ? "ask" : nextStep(gate, { ...deciding, ahead });
  if (step !== "ask") return step === "wait" ? "later" : step;
  const question = isProven(patch.proof) ? "Land this patch?" : "It is not proven. What now?";
  const offered = ANSWERS.filter(({ value }) => isOffered(value, patch, deciding));
  return askChoice(gate ? `${question} Look closely: ${gate}.` : question, offered, "later");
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
      const gate = gateFor(patch, deciding);
      const command = landCommand(patch, isToPublish(patch, deciding), deciding);
      const message = `${gate ? `It waits for you, since ${gate}.` : "The patch waits."} To land it: ${command}`;
      deciding.say(message);
      return { kind: "waits", patch, message };
    }
    const correction = choice === "revise" ? askLine("What should change?") : undefined;
    if (correction) return { kind: "revise", correction };
    if (choice !== "edit") continue;
    const { proof = patch.proof, news } = await editByHand(patch, optionsOf(deciding));
    patch = { ...patch, proof };
    if (news) deciding.say(news);
    else await show(patch, deciding);
  }
}
