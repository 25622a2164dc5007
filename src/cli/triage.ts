import { appendFileSync } from "node:fs";
import { UsageError } from "../core/errors";
import { PROJECT_FOLDER } from "../core/machine";
import { repository as ownRepository } from "../core/release";
import { shortName } from "../core/roles";
import { clip, printable, sumOf } from "../core/values";
import { DEFAULTS, type Listener, poll, publish } from "../triage/poll";
import type { Result } from "../triage/round";
import { WORKFLOW_FILE, writeWorkflow } from "../triage/workflow";
import { moneyText } from "./bills";
import { command, type Invocation } from "./command";
import { print, printProse, table, warn } from "./terminal";
import { BRANCH_FLAGS, RUN_FLAGS, RUN_SECONDS, wantedBy } from "./user";

const FLAGS = {
  repo: {
    type: "string",
    valueHint: "[HOST/]OWNER/NAME",
    description: "The GitHub repository (default: this one's remote)",
  },
  execute: { type: "boolean", description: "Run the crew and post its reports" },
  once: { type: "boolean", excludes: ["interval"], description: "One round, then stop" },
  interval: {
    type: "string",
    holds: "number",
    valueHint: "MINUTES",
    description: `Between rounds (default ${DEFAULTS.interval})`,
  },
  issue: { type: "string", holds: "count", valueHint: "NUMBER", description: "Only this issue" },
  concurrency: {
    type: "string",
    holds: "count",
    valueHint: "COUNT",
    description: `Runs at a time (default ${DEFAULTS.concurrency})`,
  },
  "max-runs": {
    type: "string",
    holds: "count",
    valueHint: "COUNT",
    description: `Runs in a round (default ${DEFAULTS.maxRuns})`,
  },
  retry: { type: "boolean", description: "In the first round, repeat runs that failed or were cut off" },
  "stop-file": {
    type: "string",
    valueHint: "FILE",
    description: `Stop once it exists (default ${PROJECT_FOLDER}/stop)`,
  },
  patches: {
    type: "string",
    valueHint: "FOLDER",
    effect: "writes",
    description: "Keep each proven patch here, as a file for `land`",
  },
  pr: { type: "boolean", description: "Open a draft pull request for each proven patch, and tend it" },
  base: BRANCH_FLAGS.base,
  branch: { ...BRANCH_FLAGS.branch, needs: "issue" },
  "no-post": { type: "boolean", needs: "patches", description: "One round that only writes its results to --patches" },
  publish: { type: "string", valueHint: "FOLDER", description: "Post what --no-post wrote, and run none of its code" },
  ...RUN_FLAGS,
  "max-cost": { ...RUN_FLAGS["max-cost"], description: "What one round may cost" },
  init: { type: "boolean", description: "Write a GitHub Actions workflow that does this" },
  force: { type: "boolean", description: "With --init: replace that file, after a backup" },
  json: { type: "boolean", description: "Print one JSON object for each issue" },
} as const;

type Given = Invocation<typeof FLAGS>;

function init({ flags, machine }: Given): void {
  const { host, isCurrent, cap, backup } = writeWorkflow(machine, flags);
  if (isCurrent) return print(`${WORKFLOW_FILE} is up to date.`);
  if (backup) print(`Backed up as ${backup}`);
  const variable = ownRepository ? "" : ", and the variable AWAY_TEAM_FROM with the address of a release";
  const limit = cap
    ? `Each of its runs may cost $${cap}.`
    : `${host.title} reports no money, so a run is limited to two issues. For a cap, commit \`prices\` in the project's config, and give --max-cost.`;
  printProse(
    `Wrote ${WORKFLOW_FILE}. Commit it, and give the repository the secret ${host.headless.unattended?.secrets.join(" or ")}${variable}. ${limit}`,
  );
}

function showResult({ issue, title, action, agents, why, outcome }: Result): void {
  if (action === "done" || action === "waiting") return;
  const route = outcome ?? (agents.map(shortName).join(", ") || "Copilot");
  printProse(`#${issue} ${clip(printable(title), 40)}: ${action.replace("-", " ")}${why ? `, ${why}` : ` (${route})`}`);
}

const HEADING = ["Issue", "Outcome", "Link", "Cost"];

const rowsOf = (results: Result[]): string[][] =>
  results
    .filter(({ action, cost }) => action !== "done" && (action !== "waiting" || cost))
    .sort((a, b) => a.issue - b.issue)
    .map(({ issue, action, outcome, link, cost }) => [
      `#${issue}`,
      outcome ?? action,
      printable(link ?? ""),
      moneyText(cost),
    ]);

function totalsOf(results: Result[]): string {
  const counts = [...Map.groupBy(results, ({ action }) => action)].map(
    ([action, own]) => `${own.length} ${action.replace("-", " ")}`,
  );
  const money = sumOf(results, ({ cost }) => cost ?? 0);
  return `${counts.join(", ")}${money > 0 ? `, for ${moneyText(money)}` : ""}.`;
}

function showRound(results: Result[], { flags, machine }: Given): void {
  const acts = flags.execute || flags.publish;
  const rows = acts ? rowsOf(results) : [];
  const jobSummary = machine.env.GITHUB_STEP_SUMMARY;
  if (jobSummary && rows.length > 0) {
    const lines = [HEADING, HEADING.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
    appendFileSync(jobSummary, `${lines.join("\n")}\n\n${totalsOf(results)}\n`);
  }
  if (flags.json) return;
  if (results.length === 0)
    return print(flags.publish ? "There is nothing to post." : "No open issue is labelled away-team.");
  if (rows.length > 0) print("", table(HEADING, rows), "");
  print(`${totalsOf(results)}${acts ? "" : " Nothing was done; --execute does it."}`);
}

function refuseContradictions(flags: Given["flags"]): void {
  const besides = (allowed: string[]): string | undefined =>
    Object.entries(flags).find(([name, value]) => value && !allowed.includes(name))?.[0];
  const notForInit = flags.init && besides(["init", "force", "target", "crew", "base", "model", "max-cost"]);
  if (notForInit) throw new UsageError(`--init cannot go with --${notForInit}. Edit the workflow that it writes.`);
  const notForPublish =
    flags.publish && besides(["publish", "pr", "base", "branch", "repo", "issue", "once", "execute", "json"]);
  if (notForPublish) throw new UsageError(`--publish starts no model, so it cannot go with --${notForPublish}.`);
  if (flags["no-post"] && flags.pr) throw new UsageError("--no-post pushes nothing. Give --pr to --publish.");
  if (flags.repo && !/^(\w[\w:-]*\.[\w.:-]+\/)?\w[\w.-]*\/(?!\.+$)[\w.-]+$/.test(flags.repo))
    throw new UsageError(`--repo must be OWNER/NAME or HOST/OWNER/NAME, not ${flags.repo}.`);
}

export const triage = command({
  meta: { description: "Route a GitHub repository's labelled issues to a crew" },
  args: FLAGS,
  examples: [
    "away-team triage --once",
    "away-team triage --execute --pr --max-cost 5 --interval 5",
    "away-team triage --init --target claude",
  ],
  run(given) {
    const { flags, machine } = given;
    refuseContradictions(flags);
    if (flags.init) return init(given);
    const listener: Listener = {
      warn,
      result: flags.json ? (result) => print(JSON.stringify(result)) : showResult,
      begun: flags.json ? undefined : ({ number, title }) => print(`#${number} ${clip(printable(title), 40)}: begun`),
      round: (results) => showRound(results, given),
    };
    return (flags.publish ? publish : poll)(
      machine,
      { ...flags, seconds: flags.timeout ?? RUN_SECONDS, wanted: wantedBy(flags) },
      listener,
    );
  },
});
