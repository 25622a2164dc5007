import { shapedSecretsIn } from "../core/redact";
import { filesAddingSecrets } from "../patch/secrets";
import type { Gate } from "../store/gates";
import { gateAbout, gatesOfProof, gateText, SECRET, secretGate, unendedChecks } from "../store/gates";
import { earnedWordOf, isProven } from "../store/proof";
import type { WaitingPatch } from "../store/stories";

// The rules of consent. Nothing here reads or writes anything.

export interface Consent {
  /** What the user has said ahead: that a patch may land, or be published too, or that none may. */
  wish: "land" | "publish" | "wait" | undefined;
  /** What the gates were about that they have seen, and agreed to. */
  answered: string[];
  canAsk: boolean;
}

export interface Decision {
  step: "land" | "publish" | "ask" | "wait";
  /** Why the user's wish is not enough. */
  gate: string | undefined;
}

const UNPROVEN = gateAbout("it is not proven");
const UNREPORTED = gateAbout("its agent gave no report");
const FOR_REVIEW = gateAbout("it answers a review, and so would be pushed");
const UNSEEN_PUSH = gateAbout("no test tells it from the old code");

const CONFIDENTIAL = gateAbout("its issue is confidential, and its pull request would not be");

export const isUnreported = ({ proof, story }: WaitingPatch): boolean =>
  Boolean(proof.awaitsReport) && (story.reportedAt ?? "") < proof.time;

/** The gates that a patch has wherever it goes. */
export const gatesOf = (patch: WaitingPatch): Gate[] => [
  ...(isUnreported(patch) ? [UNREPORTED] : []),
  ...(patch.story.gate ? [gateAbout(patch.story.gate)] : []),
  ...gatesOfProof(patch.proof),
];

function gatesBefore(wish: Consent["wish"], patch: WaitingPatch): Gate[] {
  const { proof, story } = patch;
  const gates = [...(isProven(proof) ? [] : [UNPROVEN]), ...gatesOf(patch)];
  if (wish === "land" && story.pullRequest) gates.push(FOR_REVIEW);
  if (wish !== "publish") return gates;
  const shaped = filesAddingSecrets(proof.patch, shapedSecretsIn).filter((path) => !proof.secrets.includes(path));
  const beforePush = [
    earnedWordOf(proof) === "Checked" && UNSEEN_PUSH,
    story.isConfidential && CONFIDENTIAL,
    secretGate("this holds what looks like a secret", shaped),
  ];
  return [...gates, ...beforePush.flatMap((gate) => gate || [])];
}

/** A gate is for the user alone, so no wish answers it. */
export function decideAt(gates: Gate[], { wish, answered, canAsk }: Consent): Decision {
  const gate = gateText(gates.filter(({ about }) => about.some((each) => !answered.includes(each))));
  if (wish === "wait" || (wish && !gate)) return { step: wish, gate };
  return { step: canAsk ? "ask" : "wait", gate };
}

/** What becomes of a patch. */
export const decide = (patch: WaitingPatch, consent: Consent): Decision =>
  decideAt(gatesBefore(consent.wish, patch), consent);

/** What becomes of a review's answers that came with no patch. */
export const decideOnAnswers = (consent: Consent): Decision =>
  decideAt(consent.wish === "land" ? [FOR_REVIEW] : [], consent);

/** What a user answers who sees this patch, and has it landed or published. */
export const answersTo = (patch: WaitingPatch, wish: Consent["wish"]): string[] =>
  gatesBefore(wish, patch).flatMap(({ about }) => about);

/** To type `land` is to answer the gates that the patch has now. It must be named to be pushed past one, or to land with no report. */
export function consentOfLand(
  patch: WaitingPatch,
  typed: { isNamed: boolean; publishes: boolean; takesUnproven: boolean; hasLanded?: boolean },
): Consent {
  const wish = typed.publishes ? "publish" : "land";
  const isAnswered = (about: string): boolean => {
    // To commit something is not yet to agree that the world may read it.
    if (typed.hasLanded) return typed.isNamed || !(about.startsWith(SECRET) || about === CONFIDENTIAL.why);
    if (about === UNPROVEN.why) return typed.takesUnproven;
    if (typed.isNamed) return true;
    return !typed.publishes && (about !== UNREPORTED.why || typed.takesUnproven);
  };
  return { wish, answered: answersTo(patch, wish).filter(isAnswered), canAsk: false };
}

/** A merge that git made alone holds nothing new to agree to. Only its checks must have ended. */
export function consentToMerge(patch: WaitingPatch, consent: Consent): Consent {
  const open = unendedChecks(patch.proof)?.about ?? [];
  const known = isProven(patch.proof) ? answersTo(patch, "publish").filter((about) => !open.includes(about)) : [];
  return { ...consent, answered: [...consent.answered, ...known] };
}
