import type { Machine } from "../core/machine";

export async function reportFrom(
  given: string,
  _checkout: string,
  _machine: Machine,
): Promise<{ text: string; evidence: string }> {
  return { text: `Fix this bug.\n\n${given}`, evidence: given };
}
