import type { Machine } from "../core/machine";
import { isCheckout } from "../core/read";
import { shortHash } from "../core/values";
import { landingsByProof } from "../store/landings";
import { proofWithId } from "../store/proofs";
import { readStory } from "../store/stories";

// The user meets one kind of id: eight hex digits. A patch's names its conversation too, and the other way round.

/** For a conversation, whose own id has whatever shape its host likes. */
export const shortIdOf = (conversation: string): string => shortHash(conversation);

function conversationOfPatch(machine: Machine, root: string, id: string): string | undefined {
  if (!isCheckout(root) || !/^[\da-f]{8}$/.test(id)) return undefined;
  const proof = proofWithId(machine, root, id);
  return (proof && readStory(machine, proof)?.conversation) ?? landingsByProof(root).get(id)?.conversation;
}

/** Tells which conversations are meant by what the user typed. Either end of the host's own id serves too. */
export function namedBy(given: string, machine: Machine, root: string): (conversation: string) => boolean {
  const id = given.toLowerCase();
  const ofPatch = conversationOfPatch(machine, root, id);
  return (each) => each === ofPatch || shortIdOf(each) === id || each.startsWith(given) || each.endsWith(given);
}
