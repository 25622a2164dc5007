import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { storyOfReport } from "../contracts/story";
import { UserError, unlessUserError } from "../core/errors";
import { branchOf, commitOf } from "../core/git";
import { isLocked } from "../core/lock";
import type { Machine } from "../core/machine";
import { damaged } from "../core/record";
import { uniqueBy } from "../core/values";
import { shortIdOf } from "../journal/ids";
import { listReports } from "../journal/reports";
import { verdictOnWork } from "../proof/untried";
import { leaseOf, recordOf } from "../scratch/records";
import { workScratches } from "../scratch/work";
import { commitSubjectOf } from "../store/commit-message";
import { landingsByProof } from "../store/landings";
import { isProven, type Proof, scratchWorkOf, workKeyOf } from "../store/proof";
import { proofsOf } from "../store/proofs";
import type { WaitingPatch } from "../store/stories";
import { readStory } from "../store/stories";
import { waitingProofs } from "../waiting";
import { scratchOf, stillHolds } from "../waiting/freshness";
import { isUnreported } from "./decide";

// Which patch `land` means.

/** A proof with its story. One that was stored without a story still has its report. */
export function withStory(proof: Proof, machine: Machine): WaitingPatch {
  const fromReport = (): WaitingPatch["story"] => {
    const report = listReports(machine, proof.checkout).find((each) => each.proof?.id === proof.id);
    return report ? { ...storyOfReport(report.text, proof.fixFiles), conversation: report.session } : {};
  };
  return { proof, story: readStory(machine, proof) ?? fromReport() };
}

export const isPatchFile = (given: string | undefined, machine: Machine): given is string =>
  given !== undefined && !/^[\da-f]{8}$/i.test(given) && existsSync(resolve(machine.cwd, given));

function refuseDamaged(file: string): never {
  throw damaged(file);
}

/** The waiting patches, with what has been done in a scratch since its last verdict. */
function withUnprovenWork(checkout: string, machine: Machine): Proof[] {
  const idle = workScratches(machine, checkout).filter((each) => each.isUsers || !leaseOf(each));
  const current = idle.flatMap((each) => verdictOnWork(each, machine) ?? []);
  const saved = waitingProofs(machine, checkout).filter((proof) => stillHolds(machine, proof));
  return uniqueBy([...current, ...saved], workKeyOf);
}

/** The proof that an id names: its own, a report's, a scratch's or a conversation's. */
export function proofNamed(checkout: string, given: string, machine: Machine): Proof {
  const id = given.toLowerCase().replace(/^@\w+:/, "");
  const wanted = listReports(machine, checkout).find((report) => report.id === id)?.proof?.id ?? id;
  const onDamage = (file: string): void => void (file.endsWith(`-${wanted}.json`) && refuseDamaged(file));
  const isOfConversation = (each: Proof): boolean => shortIdOf(readStory(machine, each)?.conversation ?? "") === wanted;
  const proof =
    proofsOf(machine, checkout, onDamage).find((each) => each.id === wanted || scratchWorkOf(each)?.id === wanted) ??
    waitingProofs(machine, checkout).find(isOfConversation);
  if (!proof)
    throw new UserError(`${given} is no patch's id, and no file. \`away-team land --list\` shows what waits.`);
  return proof;
}

const listing = (proofs: Proof[], machine: Machine): string =>
  proofs.map((proof) => `\n  ${proof.id}  ${commitSubjectOf(withStory(proof, machine))}`).join("");

function theOneWaiting(checkout: string, machine: Machine, takesUnproven: boolean): Proof {
  const all = takesUnproven
    ? withUnprovenWork(checkout, machine)
    : waitingProofs(machine, checkout, refuseDamaged).filter((proof) => stillHolds(machine, proof));
  const here = all.filter((proof) => proof.checkout === checkout);
  const fitting = here.filter((proof) => isProven(proof) !== takesUnproven);
  // One that was undone counts only when there is no other.
  const landings = landingsByProof(checkout);
  const fresh = fitting.filter(({ id }) => !landings.has(id));
  const [first, second] = fresh.length > 0 ? fresh : fitting;
  if (second) throw new UserError(`Several patches wait. Name one:${listing(fitting, machine)}`);
  if (first) return first;
  const [other] = [...here, ...all];
  if (other && other.checkout !== checkout)
    throw new UserError(
      `No patch waits here. One waits in the worktree ${other.checkout}: land it there, or name it (${other.id}).`,
    );
  if (other) return other;
  throw new UserError("No proven patch waits. `away-team fix` makes one, and so does `verify` in a scratch.");
}

/** What `land [ID]` means. */
export function choosePatch(
  checkout: string,
  given: string | undefined,
  machine: Machine,
  takesUnproven: boolean,
): WaitingPatch {
  const inScratch =
    given && takesUnproven
      ? withUnprovenWork(checkout, machine).find((each) => scratchWorkOf(each)?.id === given)
      : undefined;
  const proof =
    inScratch ?? (given ? proofNamed(checkout, given, machine) : theOneWaiting(checkout, machine, takesUnproven));
  if (!stillHolds(machine, proof))
    throw new UserError(`The patch has changed since the proof ${proof.id}. Run \`away-team verify\` again.`);
  if (!isProven(proof) && !takesUnproven)
    throw new UserError(
      `No proven patch waits. ${proof.id} is not proven: ${proof.reason}.\nTo commit it all the same, the user can run: away-team land ${proof.id} --unproven`,
    );
  const patch = withStory(proof, machine);
  const scratch = isUnreported(patch) ? scratchOf(machine, proof) : undefined;
  if (scratch && isLocked(recordOf(scratch, "agent")))
    throw new UserError(`The agent that made ${proof.id} is still at work, and has not reported. Nothing was changed.`);
  return patch;
}

/** The id of the patch that `land [ID] --pr` means, if that has landed or is not known here. */
export function landedToPublish(checkout: string, given: string | undefined, machine: Machine): string | undefined {
  const landed = [...landingsByProof(checkout).values()].filter(({ state, commit }) => state === "landed" && commit);
  if (given) {
    const known = unlessUserError(() => proofNamed(checkout, given, machine))?.id;
    const id = known ?? given.toLowerCase();
    return landed.some(({ proof }) => proof === id) || (!known && /^[\da-f]{8}$/.test(id)) ? id : undefined;
  }
  const stories = new Map([...proofsOf(machine, checkout)].map((proof) => [proof.id, readStory(machine, proof)]));
  const head = commitOf(checkout, "HEAD");
  const atHead = landed.find(({ commit, proof }) => commit === head && !stories.get(proof)?.published);
  if (atHead || waitingProofs(machine, checkout).length > 0) return atHead?.proof;
  const usersOwn = landed.filter(({ by }) => by === "user");
  const unfinished = usersOwn.findLast(
    ({ proof }) => stories.get(proof)?.destination && !stories.get(proof)?.published,
  );
  return (unfinished ?? usersOwn.findLast(({ branch }) => branch === branchOf(checkout)))?.proof;
}
