import type { Ending } from "../api/events";
import { Interrupted } from "../core/errors";
import type { Bill } from "../cost/bill";
import { isProven } from "../store/proof";
import type { Delivery } from "./deliver";
import { deliver, showPatch } from "./deliver";
import type { Pipeline } from "./parts";
import type { Reviewing } from "./review";
import { postAnswers, showAnswers } from "./review";
import type { Done } from "./work";

// How a round of work ends: what the user is shown, and what becomes of its patch.

export interface Concluded extends Pick<Done, "ending" | "patch"> {
  /** The user's words, with which the conversation goes on. */
  reply?: string | undefined;
}

/** What the command that began the work expects of it. */
export interface Expectations {
  /** False for a request that may be only a question. */
  expectsPatch: boolean;
  reviewing?: Reviewing | undefined;
}

/** What the user has to say to the agent, if they are there. */
function replyTo({ conversation }: Ending, prompt: string, { user, consent }: Pipeline): string | undefined {
  return (conversation && consent.canAsk && user.ask(`${prompt} (or Enter, to stop here):`)) || undefined;
}

function afterDelivery(delivery: Delivery, ending: Ending, { user }: Pipeline): Concluded {
  const { patch } = delivery;
  const { verdict, id } = patch.proof;
  const ended = (more: Partial<Ending>): Concluded => ({
    patch,
    ending: { ...ending, outcome: "done", question: null, verdict, proof: id, ...more },
  });
  switch (delivery.kind) {
    case "landed":
      return ended({ verdict: delivery.landed.verdict, landed: delivery.landed, published: delivery.published });
    case "waits": {
      const why = delivery.gate ? `It waits for you, since ${delivery.gate}.` : "The patch waits.";
      const question = `${why} To land it: ${delivery.command}`;
      user.say(question);
      return ended({ outcome: "gate", question });
    }
    case "failed": {
      const rest = delivery.landed ? "Nothing is lost. To finish" : "The patch waits";
      const outcome = delivery.error instanceof Interrupted ? "interrupted" : "failed";
      return ended({
        outcome,
        landed: delivery.landed,
        error: `${delivery.error.message}\n${rest}: ${delivery.command}`,
      });
    }
    case "discarded":
      user.say("Discarded.");
      return ended({ proof: null });
    case "revise":
      return { ...ended({}), reply: delivery.correction };
  }
}

/** The end of work that left no proven patch. */
function endingWithoutProof(
  { ending, patch, reason }: Done,
  { expectsPatch }: Expectations,
  { user }: Pipeline,
): Ending {
  const why = (patch?.proof.reason ?? reason ?? "it left no proven patch").replace(/\.$/, "");
  const kept = patch ? `\nIts edits are kept. To see them: away-team land ${patch.proof.id} --unproven --dry-run` : "";
  const error = (ending.error ?? `Nothing landed: ${why}.`) + kept;
  if (expectsPatch)
    return {
      ...ending,
      verdict: patch ? "Unproven" : "Blocked",
      outcome: ending.error ? ending.outcome : "failed",
      error,
      question: null,
    };
  if (patch) user.say("", error);
  return patch ? { ...ending, verdict: "Unproven" } : ending;
}

export async function conclude(done: Done, expected: Expectations, pipeline: Pipeline): Promise<Concluded> {
  const { ending, patch, report, isUnasked } = done;
  const { user, consent } = pipeline;
  const { reviewing, expectsPatch } = expected;
  const proven = patch && isProven(patch.proof) ? patch : undefined;
  const isAnswered = reviewing && !ending.error && patch === proven;
  const isInError = ending.error?.includes(ending.answer.trim());
  // A patch that nothing could prove is the user's to judge, if they are there and its agent stands by it.
  const offered = proven ?? (consent.canAsk && report && !ending.question ? patch : undefined);
  const isToDeliver = offered && !ending.error && (consent.canAsk || !isUnasked);
  if (isAnswered) showAnswers(reviewing.review, user);
  else if (ending.answer && !isInError && !(expectsPatch && proven)) user.say("", ending.answer);
  if (isToDeliver) showPatch(offered, pipeline);
  if (ending.cost) user.showCost(ending.cost as Bill);

  if (isToDeliver) return afterDelivery(await deliver(offered, pipeline), ending, pipeline);
  if (isAnswered) return { ending: await postAnswers(reviewing.review, ending, pipeline) };
  if (!proven) {
    const isOpen = expectsPatch || ending.question || ending.verdict === "Blocked";
    const reply = isOpen && !ending.error ? replyTo(ending, "Your answer or hint", pipeline) : undefined;
    return reply ? { ending, reply } : { patch, ending: endingWithoutProof(done, expected, pipeline) };
  }
  const { id, verdict } = proven.proof;
  const error = ending.error && `${ending.error}\nIts patch is ${verdict}, and waits: away-team land ${id} --dry-run`;
  return { patch, ending: { ...ending, error, verdict, proof: id } };
}
