import { redact } from "../core/redact";
import { firstFew, plural } from "../core/values";
import { pathsIn } from "../patch/content";
import type { Proof } from "./proof";

/** Files that run with the repository's secrets, or on every colleague's machine. */
const AUTOMATION = /^(\.github\/|\.gitlab-ci\.yml$|\.husky\/|\.githooks\/|\.pre-commit-config\.yaml$|lefthook\.ya?ml$)/;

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

function unrunTests({ checks }: Proof): Gate | undefined {
  const stopped = checks.find(({ status }) => status === "stopped");
  if (stopped) return gateAbout(`the host's sandbox stopped \`${stopped.command}\`, which may hide a failure`);
  const tests = checks.filter(({ kind }) => kind === "nearest tests" || kind === "suite");
  const unable = tests.find(({ kind, status }) => kind === "nearest tests" && status === "cannot run");
  const anyRan = tests.some(({ status }) => status !== "cannot run" && status !== "not run");
  return unable && !anyRan ? gateAbout(`the tests nearest the change cannot run (\`${unable.command}\`)`) : undefined;
}

function changedAutomation({ patch }: Proof): Gate | undefined {
  const paths = pathsIn(patch).filter((path) => AUTOMATION.test(path));
  return paths.length > 0
    ? { why: `this changes workflows or hooks (${firstFew(paths, 5)})`, about: paths }
    : undefined;
}

function lesserWord({ task, verdict }: Proof): Gate | undefined {
  if (task !== "claimed change" || (verdict !== "Tested" && verdict !== "Checked")) return undefined;
  return gateAbout(`it is only ${verdict}, and no test shows a bug`);
}

/** Why the user must answer before this patch lands, whatever its report says. */
export const gatesOfProof = (proof: Proof): Gate[] =>
  [lesserWord, changedExpectations, unrunTests, changedAutomation].flatMap((rule) => rule(proof) ?? []);

export const gateOf = (proof: Proof): string | undefined => gateText(gatesOfProof(proof));
