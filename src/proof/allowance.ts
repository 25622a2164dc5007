import type { Checked } from "./checks";
import type { Trial } from "./trial";

// What a proof may spend on runs that only add to it: on the parts of a fix, and on a test that may be flaky.

/** All runs together stay under this many times one run of the test and of each check. The rest of the cost is our own. */
const FACTOR = 1.9;
const MOST_SECONDS = 20;
/** However small a project is, nobody minds this. */
const LEAST_SECONDS = 1;

/** Returns a function that says whether the test may run once more, and counts that run. */
export function allowanceFor(
  { with: fixed, runs, passes }: Trial,
  { checks, oldTests }: Checked["seconds"],
): () => boolean {
  const each = Math.max(fixed?.seconds ?? 0, 0.1);
  const spent = each * (runs + passes) + checks + oldTests;
  let left = Math.max(LEAST_SECONDS, Math.min(MOST_SECONDS, FACTOR * (each + checks) - spent));
  return () => {
    left -= each;
    return left >= 0;
  };
}
