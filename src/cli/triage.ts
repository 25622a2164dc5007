import { UsageError } from "../core/errors";
import { PROJECT_FOLDER } from "../core/machine";
import { repository as ownRepository } from "../core/release";
import { shortName } from "../core/roles";
import { clip, printable } from "../core/values";
import { DEFAULTS, poll } from "../triage/poll";
import type { Result } from "../triage/round";
import { WORKFLOW_FILE, writeWorkflow } from "../triage/workflow";
import { command, type Invocation } from "./command";
import { DEFAULT_SECONDS, RUN_FLAGS } from "./run";
import { print, warn, wrapped } from "./terminal";

const FLAGS = {
  repo: {
    type: "string",
    hint: "[HOST/]OWNER/NAME",
    description: "The GitHub repository (default: this one's remote)",
  },
  execute: { type: "boolean", description: "Run the crew and post its reports" },
  once: { type: "boolean", description: "One round, then stop" },
  interval: { type: "number", hint: "MINUTES", description: `Between rounds (default ${DEFAULTS.interval})` },
  issue: { type: "count", hint: "NUMBER", description: "Only this issue" },
  concurrency: { type: "count", hint: "COUNT", description: `Runs at a time (default ${DEFAULTS.concurrency})` },
  "max-runs": { type: "count", hint: "COUNT", description: `Runs in a round (default ${DEFAULTS.maxRuns})` },
  retry: { type: "boolean", description: "In the first round, repeat runs that failed or were cut off" },
  "stop-file": { type: "string", hint: "FILE", description: `Stop once it exists (default ${PROJECT_FOLDER}/stop)` },
  patches: {
    type: "string",
    hint: "FOLDER",
    effect: "writes",
    description: "Keep each proven patch here, as a file for `land`",
  },
  ...RUN_FLAGS,
  init: { type: "boolean", description: "Write a GitHub Actions workflow that does this" },
  force: { type: "boolean", description: "With --init: replace that file, after a backup" },
  json: { type: "boolean", description: "Print one JSON object for each issue" },
} as const;

type Given = Invocation<typeof FLAGS>;

function init({ flags, machine }: Given): void {
  const { host, isCurrent, backup } = writeWorkflow(machine, flags);
  if (isCurrent) return print(`${WORKFLOW_FILE} is up to date.`);
  if (backup) print(`Backed up as ${backup}`);
  const variable = ownRepository ? "" : ", and the variable AWAY_TEAM_FROM with the address of a release";
  print(
    wrapped(
      `Wrote ${WORKFLOW_FILE}. Commit it, and give the repository the secret ${host.headless.unattended?.secret}${variable}.`,
    ),
  );
}

function showResult({ issue, title, action, agents, why }: Result): void {
  if (action === "done" || action === "waiting") return;
  const name = clip(printable(title), 40);
  print(
    wrapped(
      `#${issue} ${name}: ${action.replace("-", " ")}${why ? `, ${why}` : agents.length > 0 ? ` (${agents.map(shortName).join(", ")})` : " (Copilot)"}`,
    ),
  );
}

function summaryOf(results: Result[], executes: boolean): string {
  const counts = [...Map.groupBy(results, ({ action }) => action)].map(
    ([action, own]) => `${own.length} ${action.replace("-", " ")}`,
  );
  return results.length === 0
    ? "No open issue is labelled away-team."
    : `${counts.join(", ")}.${executes ? "" : " Nothing was done; --execute does it."}`;
}

export const triage = command({
  summary: "Route a GitHub repository's labelled issues to a crew",
  flags: FLAGS,
  examples: [
    "away-team triage --once",
    "away-team triage --execute --interval 5",
    "away-team triage --init --target claude",
  ],
  run(given) {
    const { flags } = given;
    if (flags.once && flags.interval) throw new UsageError("--once and --interval cannot go together.");
    const [extra] =
      Object.entries(flags).find(([name, value]) => value && !["init", "force", "target", "crew"].includes(name)) ?? [];
    if (flags.init && extra)
      throw new UsageError(`--init cannot go with --${extra}. Edit the workflow that it writes.`);
    if (flags.repo && !/^(\w[\w:-]*\.[\w.:-]+\/)?\w[\w.-]*\/(?!\.+$)[\w.-]+$/.test(flags.repo))
      throw new UsageError(`--repo must be OWNER/NAME or HOST/OWNER/NAME, not ${flags.repo}.`);
    return flags.init
      ? init(given)
      : poll(
          given.machine,
          { ...flags, seconds: flags.timeout ?? DEFAULT_SECONDS },
          {
            warn,
            result: flags.json ? (result) => print(JSON.stringify(result)) : showResult,
            round: (results) => flags.json || print(summaryOf(results, flags.execute)),
          },
        );
  },
});
