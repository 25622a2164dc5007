import { CI_FILE } from "../core/ci-files";
import { redact } from "../core/redact";
import { firstFew, plural } from "../core/values";
import { pathsIn } from "../patch/content";
import type { CheckOutcome, Proof } from "./proof";
import { earnedWordOf, hasNotEnded } from "./proof";

/** These run on every colleague's machine, as CI's files do with the repository's secrets. */
const GIT_HOOK = /^(\.husky\/|\.githooks\/|\.pre-commit-config\.yaml$|\.?lefthook\.ya?ml$)/;

/** A question that only the user can answer. */
export interface Gate {
  why: string;
  /** What it is about. A user who has agreed to each of these is not asked again. */
  about: string[];
}

export const gateAbout = (why: string): Gate => ({ why, about: [why] });

export const gateText = (gates: Gate[]): string | undefined => gates.map(({ why }) => why).join(", and ") || undefined;

function changedExpectations({ changedTests }: Proof): Gate | undefined {
  if (changedTests.length === 0) return undefined;
  const verb = changedTests.length === 1 ? "expects" : "expect";
  const why = `this changes what ${plural(changedTests.length, "test")} ${verb} (${redact(firstFew(changedTests, 10))})`;
  return { why, about: changedTests };
}

export function unendedChecks({ checks, verdict, id }: Proof): Gate | undefined {
  if (verdict !== "Partial") return undefined;
  const open = checks.filter(hasNotEnded);
  const nameOf = ({ command, kind }: CheckOutcome): string => (command ? `\`${redact(command)}\`` : `the ${kind}`);
  const about = open.map(({ command, status }) => `${command}: ${status}`);
  const names = firstFew(open.map(nameOf), 3);
  if (open.some(({ status }) => status === "cannot run" || status === "unfinished"))
    return { about, why: `${names} did not run to the end, which may hide a failure` };
  const cause = open.some(({ status }) => status === "stopped")
    ? `the host's sandbox stopped ${names}`
    : `${names} had not ended yet`;
  return { about, why: `${cause} (in your own terminal, \`away-team land ${id}\` runs that first)` };
}

function changedAutomation({ patch }: Proof): Gate | undefined {
  const paths = pathsIn(patch).filter((path) => CI_FILE.test(path) || GIT_HOOK.test(path));
  return paths.length > 0
    ? { why: `this changes workflows or hooks (${firstFew(paths, 5)})`, about: paths }
    : undefined;
}

const addedPackages = ({ newPackages = [] }: Proof): Gate | undefined =>
  newPackages.length > 0
    ? { why: `this adds a dependency (${firstFew(newPackages, 5)})`, about: newPackages }
    : undefined;

export const SECRET = "a secret in ";

export const secretGate = (why: string, paths: string[]): Gate | undefined =>
  paths.length > 0 ? { why: `${why} (${firstFew(paths, 5)})`, about: paths.map((path) => SECRET + path) } : undefined;

const heldSecrets = ({ secrets }: Proof): Gate | undefined =>
  secretGate("this holds a secret from your settings or your environment", secrets);

function lesserWord(proof: Proof): Gate | undefined {
  const verdict = earnedWordOf(proof);
  if (proof.task !== "claimed change" || (verdict !== "Tested" && verdict !== "Checked")) return undefined;
  return gateAbout(`it is only ${verdict}, and no test shows a bug`);
}

/** Why the user must answer before this patch lands, whatever its report says. */
export const gatesOfProof = (proof: Proof): Gate[] =>
  [lesserWord, changedExpectations, unendedChecks, changedAutomation, addedPackages, heldSecrets].flatMap(
    (rule) => rule(proof) ?? [],
  );

export const gateOf = (proof: Proof): string | undefined => gateText(gatesOfProof(proof));

/** The same where a pipeline will finish the checks, and outside any host's sandbox, before anyone is asked. */
export function gateBeforeFinishing(proof: Proof): string | undefined {
  const checks = proof.checks.filter(({ status }) => status !== "pending" && status !== "stopped");
  return gateOf(checks.some(hasNotEnded) ? { ...proof, checks } : { ...proof, verdict: earnedWordOf(proof) });
}
