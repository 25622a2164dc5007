import type { Ending } from "../api/events";
import { briefFor } from "../contracts/welcome";
import { HOST_IDS } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { findProgram } from "../core/process";
import { requireCheckout } from "../core/repository";
import { printable } from "../core/values";
import { enabling } from "../install/choices";
import { listedCrews } from "../install/manifest";
import type { Consent } from "../pipeline/decide";
import { isReportFile } from "../pipeline/report";
import type { FixRequest } from "../pipeline/start-fix";
import { FIX_CREW, previewFix, startFix } from "../pipeline/start-fix";
import { conversationToResume } from "../run/resume";
import { command, DRY_RUN, type Invocation } from "./command";
import { carryOut } from "./lifecycle";
import { isInteractive, optionalTextFrom, print, textFrom } from "./terminal";
import { limitsOf, MAX_REQUEST_BYTES, PUBLISH_FLAGS, pipelineOf, RUN_FLAGS, showRun, wantedBy } from "./user";

const FLAGS = {
  target: RUN_FLAGS.target,
  yes: { type: "boolean", alias: "y", description: "Land without asking, unless there is a gate" },
  ...PUBLISH_FLAGS,
  watch: {
    type: "boolean",
    needs: "pr",
    description: "With --pr: mend its checks, reviews and conflicts until it is green",
  },
  "no-land": { type: "boolean", excludes: ["pr"], description: "Leave the proven patch waiting" },
  feature: { type: "boolean", description: "It is no bug, so Tested or Checked is enough to land" },
  mcp: { type: "string", holds: "list", valueHint: "NAME", description: "Give the agent this MCP server of yours" },
  "cheap-first": {
    type: "boolean",
    excludes: ["resume", "model"],
    description: "Try the balanced model before the strong one",
  },
  resume: {
    type: "string",
    valueHint: "ID",
    isOptional: true,
    description: "Go on with a conversation (default: the last), with any correction",
  },
  model: { ...RUN_FLAGS.model, description: "The investigator's model" },
  timeout: RUN_FLAGS.timeout,
  "max-cost": RUN_FLAGS["max-cost"],
  "dry-run": { ...DRY_RUN["dry-run"], description: "Show the report and its brief, and start no model" },
  json: { type: "boolean", description: "Stream events, one JSON object to a line" },
} as const;

type Given = Invocation<typeof FLAGS>["flags"];

function wishOf(flags: Given): Consent["wish"] {
  if (flags["no-land"]) return "wait";
  if (flags.pr) return "publish";
  return flags.yes ? "land" : undefined;
}

async function installIfWanted(flags: Given, machine: Machine): Promise<void> {
  const host = (flags.target ? [flags.target] : HOST_IDS).find((id) => findProgram(id, machine));
  if (!host || listedCrews(machine, "crews", "parked").includes(FIX_CREW) || flags.json) return;
  const change = enabling(machine, [{ name: FIX_CREW, custom: false }], { target: [host], scope: "global" });
  if (!change || !(flags.yes || isInteractive())) return;
  print("`fix` needs the bug crew, which is not installed yet.");
  await carryOut([change], { yes: flags.yes, json: false, "dry-run": false });
}

/** The word after --resume is an id, unless it is the start of the correction. */
function resumedBy({ resume }: Given, operands: string[]): { id: string | undefined; words: string[] } {
  const isId = resume !== undefined && /^[\w-]+$/.test(resume) && (/\d/.test(resume) || /^[a-f]{4,}$/.test(resume));
  return isId || !resume
    ? { id: resume || undefined, words: operands }
    : { id: undefined, words: [resume, ...operands] };
}

async function requestOf({ flags, operands, machine }: Invocation<typeof FLAGS>): Promise<FixRequest> {
  const isResumed = flags.resume !== undefined;
  requireCheckout(machine.cwd);
  const { id, words: all } = resumedBy(flags, operands);
  const files = isResumed ? [] : all.filter((word) => isReportFile(word, all.length === 1, machine));
  const words = all.filter((word) => !files.includes(word));
  const hasText = words.length > 0 || files.length === 0;
  const read = isResumed ? optionalTextFrom : textFrom;
  const text = hasText ? await read(words, isResumed ? "correction" : "report", MAX_REQUEST_BYTES) : "";
  const resume = isResumed ? conversationToResume(machine, id, "fix") : undefined;
  return {
    ...flags,
    ...limitsOf(flags),
    text,
    files,
    resume,
    cheapFirst: flags["cheap-first"],
    isFeature: flags.feature,
    wanted: wantedBy(flags),
    watches: flags.watch,
  };
}

export const fix = command({
  meta: { description: "From a bug report to a proven commit" },
  operands: "[TEXT|URL|NUMBER|FILE...]",
  args: FLAGS,
  examples: [
    'away-team fix "The cart total misses the first item"',
    "away-team fix 482 --pr --watch",
    "away-team fix 482 --pr --base release/1.2",
    'away-team fix crash.log screenshot.png "on checkout"',
    "away-team fix https://github.com/acme/shop/pull/490",
    "npm test 2>&1 | away-team fix --no-land",
    'away-team fix --feature "Add a --quiet flag"',
    'away-team fix --resume "Keep the old name as an alias"',
  ],
  async run(invocation) {
    const { flags, machine, root } = invocation;
    const pipeline = pipelineOf(machine, root, flags, wishOf(flags));
    if (flags["dry-run"]) {
      const report = await previewFix(await requestOf(invocation), pipeline);
      if (Array.isArray(report)) return print(...report.map(printable));
      return print(report.text, "", (await briefFor(report.evidence, root, machine)) ?? "");
    }
    let isDone = false;
    const start = async (): Promise<Ending> => {
      const request = await requestOf(invocation);
      await installIfWanted(flags, machine);
      const ending = await startFix(request, pipeline);
      isDone = ending.outcome === "done" && ending.published !== null;
      return ending;
    };
    const code = await showRun(start, pipeline, (id) => [
      `To go on, with any answer or correction after it: away-team fix --resume ${id}`,
    ]);
    // A script may merge on a watch's 0, so a gate is no 0 there.
    return flags.watch && !isDone ? code || 1 : code;
  },
});
