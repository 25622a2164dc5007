import { type Ending, failure, type RunEvent } from "../api/events";
import { findReport } from "../contracts/report";
import { briefFor } from "../contracts/welcome";
import { UsageError, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { findProgram } from "../core/process";
import { requireCheckout } from "../core/repository";
import { printable } from "../core/values";
import { type Bill, sumOfBills } from "../cost/bill";
import { type Finding, findFix, fixInPlace, type Job } from "../fix";
import { reportFrom } from "../fix/report";
import { HOST_IDS, type HostId } from "../hosts/registry";
import { enabling } from "../install/choices";
import { listedCrews } from "../install/manifest";
import { withProof } from "../journal/reports";
import { type Landed, landPatch } from "../patch/land";
import { proofLines } from "../patch/proof/record";
import { launchOf, untilSignal } from "../run";
import { chooseCrew, prepareRun } from "../run/prepare";
import { costLines } from "./bills";
import { command, DRY_RUN, type Invocation } from "./command";
import { patchText } from "./diff";
import { landedLines } from "./land";
import { carryOut } from "./lifecycle";
import { DEFAULT_SECONDS, EXIT_CODES, MAX_REQUEST_BYTES, RUN_FLAGS, showProgress } from "./run";
import { askYesNo, colors, fail, isInteractive, note, print, progress, textFrom, wrapped } from "./terminal";

const CREW = "bug";

const FLAGS = {
  target: RUN_FLAGS.target,
  yes: {
    type: "boolean",
    short: "y",
    description: "Land without asking, unless it is unsure or touches a sensitive area",
  },
  "no-land": { type: "boolean", description: "Leave the proven patch waiting" },
  "cheap-first": { type: "boolean", description: "Try the balanced model before the strong one" },
  resume: { type: "string", hint: "ID", description: "Go on with a conversation, with your correction" },
  model: { ...RUN_FLAGS.model, description: "The investigator's model" },
  timeout: RUN_FLAGS.timeout,
  "dry-run": { ...DRY_RUN["dry-run"], description: "Show the report and its brief, and start no model" },
  json: { type: "boolean", description: "Stream events, one JSON object to a line" },
} as const;

type Given = Invocation<typeof FLAGS>["flags"];

interface FixEnding extends Ending {
  proof: string | null;
  landed: Landed | null;
}

const mayAsk = ({ json }: Given): boolean => isInteractive() && !json;

async function installIfWanted(flags: Given, machine: Machine): Promise<void> {
  const host = (flags.target ? [flags.target] : HOST_IDS).find((id) => findProgram(id, machine));
  if (!host || listedCrews(machine, "crews", "parked").includes(CREW) || flags.json) return;
  const change = enabling(machine, [{ name: CREW, custom: false }], { target: [host], scope: "global" });
  if (change && (flags.yes || mayAsk(flags)))
    await carryOut([change], { yes: flags.yes, json: false, "dry-run": false });
}

function showFinding({ report, patch, ending }: Finding): void {
  const { "Root cause": cause, Confidence, Risk } = findReport(report?.text ?? "", ["diagnosis"])?.fields ?? {};
  if (!patch) return void (ending.answer && !ending.error?.includes(ending.answer.trim()) && print("", ending.answer));
  const field = (name: string, text = ""): string => wrapped(`${colors.bold(`${name}:`)} ${printable(text)}`);
  print(
    "",
    field("Cause", cause),
    field("Confidence", Confidence),
    field("Risk", Risk),
    "",
    patchText(patch.proof.patch),
    "",
    ...proofLines(patch.proof),
  );
}

/** Whether to go on. A gate is for the user alone, so --yes does not answer it. */
async function agrees(question: string, gate: string | undefined, flags: Given): Promise<boolean> {
  if (flags["no-land"]) return false;
  if (flags.yes && !gate) return true;
  return mayAsk(flags) && askYesNo(gate ? `${question} Look closely: ${gate}.` : question, !gate);
}

async function conclude(job: Job, finding: Finding, flags: Given, say: typeof print): Promise<FixEnding> {
  const { machine, root } = job.ready.place;
  const { patch, gate, report, bills } = finding;
  const ending: FixEnding = {
    ...finding.ending,
    cost: sumOfBills(bills),
    question: null,
    proof: patch?.proof.id ?? null,
    landed: null,
  };
  const failed = (error: string): FixEnding => ({ ...ending, outcome: "failed", error });
  if (ending.error) return ending;
  if (patch && !(await agrees("Land this patch?", gate, flags))) {
    const question = `${gate ? `It waits for you, since ${gate}. ` : "The patch waits. "}To land it: away-team land ${patch.proof.id}`;
    say(question);
    return { ...ending, outcome: "gate", question };
  }
  if (patch) {
    const landed = await landPatch(root, patch.proof, patch.message, machine).catch((error) =>
      error instanceof UserError ? error : Promise.reject(error),
    );
    if (landed instanceof UserError)
      return failed(`${landed.message}\nThe patch waits: away-team land ${patch.proof.id}`);
    say(...landedLines(landed));
    return { ...ending, outcome: "done", landed };
  }
  if (
    finding.hadScratch ||
    report?.kind !== "diagnosis" ||
    !(await agrees("Let the basher fix it in your checkout?", gate, flags))
  )
    return failed(`Nothing landed: ${finding.reason?.replace(/\.$/, "")}.`);
  const { ending: second, end } = await fixInPlace(job, report);
  say(end?.report ? withProof(end.report) : second.answer);
  const proof = end?.report?.proof?.id ?? null;
  const cost = sumOfBills([...bills, ...(second.cost ? [second.cost as Bill] : [])]);
  return proof
    ? { ...ending, outcome: "done", proof, cost }
    : { ...failed(second.error ?? "The basher proved no fix."), cost };
}

async function fixOnce(
  { flags, operands, machine }: Invocation<typeof FLAGS>,
  emit: (event: RunEvent) => void,
): Promise<FixEnding | undefined> {
  if (flags["cheap-first"] && (flags.resume || flags.model))
    throw new UsageError("--cheap-first cannot go with --resume or --model.");
  const checkout = requireCheckout(machine.cwd);
  const given = await textFrom(operands, flags.resume ? "correction" : "report", MAX_REQUEST_BYTES);
  const resume = flags.resume ? { ...launchOf(machine, flags.resume), id: flags.resume } : undefined;
  if (resume && resume.command !== "fix") throw new UserError(`\`fix\` began no conversation ${resume.id} here.`);
  const report = resume ? { text: given, evidence: given } : await reportFrom(given, checkout, machine);
  if (flags["dry-run"]) return void print(report.text, "", (await briefFor(report.evidence, checkout, machine)) ?? "");
  await installIfWanted(flags, machine);
  const host: HostId | undefined = resume?.host ?? flags.target;
  const ready = await prepareRun(machine, chooseCrew(machine, CREW), host);
  const seconds = flags.timeout ?? DEFAULT_SECONDS;
  const say = flags.json ? (): void => {} : print;
  return untilSignal(async (signal) => {
    const settings = {
      model: flags.model ?? resume?.model,
      cheapFirst: flags["cheap-first"],
      seconds,
      deadline: Date.now() + seconds * 1000,
    };
    const job: Job = { ...settings, ready, report, resume, signal, usesMcp: true, emit, progress, tell: note };
    const finding = await findFix(job);
    const cost = sumOfBills(finding.bills);
    if (!flags.json) showFinding(finding);
    if (cost) say("", ...costLines(cost), "");
    return conclude(job, finding, flags, say);
  });
}

export const fix = command({
  summary: "From a bug report to a proven commit",
  operands: "[TEXT|URL|NUMBER...]",
  flags: FLAGS,
  examples: [
    'away-team fix "The cart total misses the first item"',
    "away-team fix 482 --yes",
    "npm test 2>&1 | away-team fix --no-land",
  ],
  async run(invocation) {
    const { json } = invocation.flags;
    const emit = json ? (event: RunEvent): void => print(JSON.stringify(event)) : showProgress;
    const ending = await fixOnce(invocation, emit).catch((error) => {
      if (json && error instanceof UserError) emit(failure(error.message));
      throw error;
    });
    if (!ending) return 0;
    if (json) emit(ending);
    else if (ending.error) fail(ending.error);
    if (!json && ending.conversation && ending.outcome !== "done")
      print(`To go on: away-team fix --resume ${ending.conversation} "YOUR CORRECTION"`);
    return EXIT_CODES[ending.outcome];
  },
});
