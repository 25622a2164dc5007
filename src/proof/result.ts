import { redact } from "../core/redact";
import type { SecretValues } from "../core/secret-values";
import { firstFew, unique } from "../core/values";
import { failuresIn } from "../runners/results";
import type { Proof, ProofFacts, Side } from "../store/proof";
import { seal } from "../store/proof";
import type { CheckReport } from "./checks/check";
import type { Run } from "./execute";
import type { Objection } from "./judge";
import { objectionOf } from "./judge";
import type { Tested } from "./own-trial";
import type { Withheld } from "./split";
import type { Comparison } from "./thoroughness";

// From what has run to a proof.

/** A proof, and what else the one who asked for it should see. */
export interface ProofResult {
  proof: Proof;
  objection: Objection | undefined;
  fix: Withheld[];
  without: Run | null;
  with: Run | null;
  reports: CheckReport[];
  compared: Comparison | null;
  /** Whether a host's sandbox, and not the patch, may have made its test fail. */
  wasStopped?: boolean | undefined;
  /** The ports on which a server of the user's may have answered its test. */
  servedPorts?: number[];
  /** What an install or a generator said as it failed. */
  setUpLog?: string[];
}

export function refusal(facts: ProofFacts, objection: Objection): ProofResult {
  const proof = seal(facts, "Unproven", objection.reason);
  return { proof, objection, fix: [], without: null, with: null, reports: [], compared: null };
}

/** The proofs that this process has made, and how their tests ran. */
export const MADE_HERE = new WeakMap<Proof, "by itself" | "with an agent's variables">();

function objectionToChecks(reports: CheckReport[], { trial }: Tested): Objection | undefined {
  const broken = reports.filter(({ status }) => status === "broken");
  const what = unique(broken.map(({ kind }) => `the ${kind}`)).join(" and ");
  const names = unique(broken.flatMap(({ details }) => details));
  if (broken.length > 0) return objectionOf(`the patch breaks ${what}: ${redact(firstFew(names, 10))}`);
  // The suite runs the patch's own test once more.
  const own = trial
    ? failuresIn(trial.without.results)
        .filter(({ isAside }) => !isAside)
        .map(({ id }) => id)
    : [];
  const flaky = reports
    .flatMap(({ status, details }) => (status === "flaky" ? details : []))
    .find((id) => own.includes(id));
  return flaky ? objectionOf(`${redact(flaky)} still fails at times with the fix`) : undefined;
}

const sideOfRun = (run: Run | undefined, runs = 0, failures = 0): Side | null =>
  run ? { runs, failures, exitCode: run.exitCode, tests: run.tests } : null;

/** The proof as things stand. */
export function resultOf(
  facts: ProofFacts,
  tested: Tested,
  reports: CheckReport[],
  hasVariables: boolean,
  secrets: SecretValues,
): ProofResult {
  const hide = (text: string): string => secrets.hiddenIn(text);
  const { trial, fix, earned } = tested;
  const objection = tested.objection ?? objectionToChecks(reports, tested);
  const shown = earned === "Verified" ? trial?.without : undefined;
  const found = {
    ...facts,
    failing: shown?.failing.slice(0, 200).map(hide),
    assertion: shown?.assertion.map(hide),
    without: sideOfRun(trial?.without, trial?.runs, trial?.failures),
    with: sideOfRun(trial?.with, trial?.passes),
    checks: reports.map(({ kind, command, status, details }) => ({
      kind,
      command,
      status,
      details: details.slice(0, 50).map((each) => redact(hide(each))),
    })),
  };
  const proof = seal(found, objection ? "Unproven" : earned, objection?.reason);
  MADE_HERE.set(proof, hasVariables ? "with an agent's variables" : "by itself");
  return { proof, objection, fix, without: trial?.without ?? null, with: trial?.with ?? null, reports, compared: null };
}
