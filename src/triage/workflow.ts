import { join } from "node:path";
import { stringify } from "yaml";
import type { Crew } from "../catalog/schema";
import { UsageError, UserError } from "../core/errors";
import type { HostId } from "../core/host-ids";
import { requireInside, writeInside } from "../core/inside";
import type { Machine } from "../core/machine";
import { readText } from "../core/read";
import { releaseFolder, VERSION } from "../core/release";
import { requireCheckout } from "../core/repository";
import type { Fields } from "../core/values";
import { ALL_HOSTS, HOSTS } from "../hosts";
import type { Host } from "../hosts/host";
import { backUp } from "../install/backup";
import { chooseCrew } from "../run/prepare";
import { CLOUD_LABEL } from "./route";

export const WORKFLOW_FILE = ".github/workflows/away-team-triage.yml";

const expression = (text: string): string => `\${{ ${text} }}`;

/** Dollars for each run of the workflow. */
const DEFAULT_CAP = 5;

export interface WorkflowWish {
  target: HostId | undefined;
  crew: string | undefined;
  base: string | undefined;
  model: string | undefined;
  "max-cost": number | undefined;
  force: boolean;
}

const CHECKOUT = {
  uses: "actions/checkout@v5",
  with: { ref: expression("github.event.repository.default_branch"), "persist-credentials": false, "fetch-depth": 0 },
};
const RESULTS = { name: "triage", path: `${expression("runner.temp")}/triage` };
const TOKEN = { GH_TOKEN: expression("github.token") };
const TRIAGE = 'away-team triage --repo "$GITHUB_REPOSITORY"';
const READING = { checks: "read", statuses: "read" };

const LABELS = "join(github.event.issue.labels.*.name, ',')";
const IS_LABELLED = `contains(${LABELS}, 'away-team') && !contains(${LABELS}, '${CLOUD_LABEL}')`;

/** Any label may change a route, and a person's comment or review may be what the crew waits for. The schedule finds red checks. */
const IS_OURS = [
  "github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'",
  `(github.event.comment.user.type != 'Bot' && (${IS_LABELLED} || contains(github.event.issue.body, '<!-- away-team patch')))`,
  "(github.event.pull_request.head.repo.full_name == github.repository && contains(github.event.pull_request.body, '<!-- away-team patch'))",
].join(" || ");

function installStep(name: string, ...more: string[]): Fields {
  const release = releaseFolder(VERSION);
  const lines = [
    `curl -fsSL "\${AWAY_TEAM_FROM:?Set this repository variable to the address of a release}/install.sh" -o "$RUNNER_TEMP/install.sh"`,
    'sh "$RUNNER_TEMP/install.sh" --to "$RUNNER_TEMP/bin"',
    'echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"',
    ...more,
  ];
  const env = { AWAY_TEAM_FROM: expression(`vars.AWAY_TEAM_FROM${release ? ` || '${release}'` : ""}`) };
  return { name, env, run: `${lines.join("\n")}\n` };
}

const IDENTITY = {
  GIT_AUTHOR_NAME: "github-actions[bot]",
  GIT_AUTHOR_EMAIL: "41898282+github-actions[bot]@users.noreply.github.com",
  GIT_COMMITTER_NAME: "github-actions[bot]",
  GIT_COMMITTER_EMAIL: "41898282+github-actions[bot]@users.noreply.github.com",
};

/** A host that reports no money has a cap only if the user gives one, with prices in the project's config. */
const capOf = ({ headless }: Host, wish: WorkflowWish): number | undefined =>
  wish["max-cost"] ?? (headless.knowsMoney ? DEFAULT_CAP : undefined);

/** Shows at once that the label has been seen. The job that does the work cannot write. */
const ACKNOWLEDGE_JOB = {
  name: "Acknowledge",
  if: `github.event.action == 'labeled' && ${IS_LABELLED}`,
  "runs-on": "ubuntu-latest",
  "timeout-minutes": 2,
  permissions: { issues: "write" },
  steps: [
    {
      name: "React to the issue",
      env: { ...TOKEN, ISSUE: expression("github.event.issue.number") },
      run: 'gh api --silent "repos/$GITHUB_REPOSITORY/issues/$ISSUE/reactions" --raw-field content=eyes\n',
    },
  ],
};

/** The job that reads a stranger's text and runs the model's code. Its token cannot write. */
function triageJob(host: Host, crew: Crew, wish: WorkflowWish): Fields {
  const { id, title, headless } = host;
  const { unattended } = headless;
  if (!unattended)
    throw new UserError(
      `${title} runs a hook only after a person approves it, so it cannot be guarded on a runner. Name another --target.`,
    );
  // A project's hooks need a trusted folder, which a new runner does not have on every host.
  const install = crew.custom
    ? "away-team update --scope project --yes"
    : `away-team install --target ${id} --crew ${crew.name} --no-mcp --yes`;
  const cap = capOf(host, wish);
  const flags = [
    `--execute --target ${id} --crew ${crew.name} --max-runs 2`,
    cap && `--max-cost ${cap}`,
    wish.base && '--base "$BASE"',
    wish.model && '--model "$MODEL"',
    '--no-post --patches "$RUNNER_TEMP/triage"',
  ];
  const secrets = Object.fromEntries(unattended.secrets.map((name) => [name, expression(`secrets.${name}`)]));
  return {
    name: "Triage",
    if: IS_OURS,
    "runs-on": "ubuntu-latest",
    "timeout-minutes": 75,
    // GitHub makes it on first use. The model's secret can be kept there, out of other workflows' reach.
    environment: "away-team",
    permissions: { contents: "read", issues: "read", "pull-requests": "read", actions: "read", ...READING },
    steps: [
      CHECKOUT,
      installStep(
        "Install the host and the crew",
        `npm install --global ${unattended.package}`,
        `"$RUNNER_TEMP"/bin/${install}`,
      ),
      {
        name: "Triage the issues, and tend their pull requests",
        "timeout-minutes": 65,
        env: { ...TOKEN, ...secrets, BASE: wish.base, MODEL: wish.model },
        run: `mkdir -p "$RUNNER_TEMP/triage" && touch "$RUNNER_TEMP/triage/ran"\n${TRIAGE} ${flags.filter(Boolean).join(" ")}\n`,
      },
      {
        name: "Keep the reports and the patches",
        if: expression("always()"),
        uses: "actions/upload-artifact@v7",
        with: RESULTS,
      },
    ],
  };
}

/** The job that may write. It starts no model, and runs none of the patch's code. It also tells of a run that failed. */
const publishJob = (): Fields => ({
  name: "Publish",
  needs: "triage",
  if: expression("always() && needs.triage.result != 'skipped'"),
  "runs-on": "ubuntu-latest",
  "timeout-minutes": 10,
  permissions: { contents: "write", issues: "write", "pull-requests": "write", actions: "write", ...READING },
  steps: [
    CHECKOUT,
    installStep("Install away-team"),
    { uses: "actions/download-artifact@v8", with: RESULTS },
    {
      name: "Post the reports, and push the patches",
      env: { ...TOKEN, ...IDENTITY },
      run: `${TRIAGE} --publish "$RUNNER_TEMP/triage" --pr\n`,
    },
  ],
});

/** Each run is a whole round, so one that GitHub drops from the queue loses nothing. No issue's text reaches a shell. */
function workflowFor(host: Host, crew: Crew, wish: WorkflowWish): string {
  if (/\$\{\{/.test(`${wish.base} ${wish.model}`))
    throw new UsageError("GitHub would take that name for an expression.");
  const workflow = {
    name: "away-team triage",
    on: {
      issues: { types: ["labeled"] },
      issue_comment: { types: ["created"] },
      pull_request_review: { types: ["submitted"] },
      schedule: [{ cron: "17 * * * *" }],
      workflow_dispatch: null,
    },
    permissions: {},
    concurrency: { group: `away-team-${expression(`(${IS_OURS}) && 'round' || github.run_id`)}` },
    jobs: { acknowledge: ACKNOWLEDGE_JOB, triage: triageJob(host, crew, wish), publish: publishJob() },
  };
  const note =
    "# Written by `away-team triage --init`. It is yours to edit: in the job `triage`, install your project's dependencies.";
  return `${note}\n${stringify(workflow, { lineWidth: 0, aliasDuplicateObjects: false })}`;
}

export function writeWorkflow(
  machine: Machine,
  wish: WorkflowWish,
): { host: Host; isCurrent: boolean; cap?: number | undefined; backup?: string | undefined } {
  const root = requireCheckout(machine.cwd);
  const host = (wish.target && HOSTS[wish.target]) || ALL_HOSTS.find(({ headless }) => headless.unattended);
  if (!host) throw new UsageError("--target is missing.");
  const file = requireInside(root, join(root, WORKFLOW_FILE));
  const text = workflowFor(host, chooseCrew(machine, wish.crew), wish);
  const old = readText(file)?.replaceAll("\r\n", "\n");
  if (old === text) return { host, isCurrent: true };
  if (old !== undefined && !wish.force)
    throw new UserError(`${WORKFLOW_FILE} is there already. --force replaces it, after a backup.`);
  const backup = old === undefined ? undefined : backUp(file, machine);
  writeInside(root, file, text);
  return { host, isCurrent: false, cap: capOf(host, wish), backup };
}
