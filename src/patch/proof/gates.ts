import { redact } from "../../core/redact";
import { firstFew, plural } from "../../core/values";
import { pathsIn } from "../content";
import type { Proof } from "./record";

/** Files that run with the repository's secrets, or on every colleague's machine. */
const AUTOMATION = /^(\.github\/|\.gitlab-ci\.yml$|\.husky\/|\.githooks\/|\.pre-commit-config\.yaml$|lefthook\.ya?ml$)/;

type Findings = Pick<Proof, "changedTests" | "checks" | "patch">;

function changedExpectations({ changedTests }: Findings): string | undefined {
  if (changedTests.length === 0) return undefined;
  const verb = changedTests.length === 1 ? "expects" : "expect";
  return `this changes what ${plural(changedTests.length, "test")} ${verb} (${redact(firstFew(changedTests, 10))})`;
}

function unrunTests({ checks }: Findings): string | undefined {
  const stopped = checks.find(({ status }) => status === "stopped");
  if (stopped) return `the host's sandbox stopped \`${stopped.command}\`, which may hide a failure`;
  const tests = checks.filter(({ kind }) => kind === "nearest tests" || kind === "suite");
  const unable = tests.find(({ kind, status }) => kind === "nearest tests" && status === "cannot run");
  const anyRan = tests.some(({ status }) => status !== "cannot run" && status !== "not run");
  return unable && !anyRan ? `the tests nearest the change cannot run (\`${unable.command}\`)` : undefined;
}

function changedAutomation({ patch }: Findings): string | undefined {
  const paths = pathsIn(patch).filter((path) => AUTOMATION.test(path));
  return paths.length > 0 ? `this changes workflows or hooks (${firstFew(paths, 5)})` : undefined;
}

/** Why the user must answer before this patch lands, whatever its report says. */
export function gateOf(proof: Findings): string | undefined {
  const reasons = [changedExpectations, unrunTests, changedAutomation].flatMap((rule) => rule(proof) ?? []);
  return reasons.join(", and ") || undefined;
}
