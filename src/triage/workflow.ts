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

const CHECKOUT = { uses: "actions/checkout@v5", with: { "persist-credentials": false, "fetch-depth": 0 } };
const RESULTS = { name: "triage", path: `${expression("runner.temp")}/triage` };
const ISSUE_ENV = { ISSUE: expression("github.event.issue.number"), GH_TOKEN: expression("github.token") };
const TRIAGE = 'away-team triage --repo "$GITHUB_REPOSITORY" --issue "$ISSUE"';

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

/** The job that reads a stranger's text and runs the model's code. Its token cannot write. */
function triageJob({ id, title, headless: { unattended } }: Host, crew: Crew): Fields {
  if (!unattended)
    throw new UserError(
      `${title} runs a hook only after a person approves it, so it cannot be guarded on a runner. Name another --target.`,
    );
  // A project's hooks need a trusted folder, which a new runner does not have on every host.
  const install = crew.custom
    ? "away-team update --scope project --yes"
    : `away-team install --target ${id} --crew ${crew.name} --no-mcp --yes`;
  const labels = "join(github.event.issue.labels.*.name, ',')";
  return {
    name: "Triage",
    // Any label may change the route, and any person's comment may be the answer that the crew waits for.
    if: `contains(${labels}, 'away-team') && !contains(${labels}, '${CLOUD_LABEL}') && !github.event.issue.pull_request && github.event.comment.user.type != 'Bot'`,
    "runs-on": "ubuntu-latest",
    "timeout-minutes": 40,
    // GitHub makes it on first use. The model's secret can be kept there, out of other workflows' reach.
    environment: "away-team",
    permissions: { contents: "read", issues: "read", "pull-requests": "read" },
    steps: [
      CHECKOUT,
      installStep(
        "Install the host and the crew",
        `npm install --global ${unattended.package}`,
        `"$RUNNER_TEMP"/bin/${install}`,
      ),
      {
        name: "Triage the issue",
        env: { ...ISSUE_ENV, [unattended.secret]: expression(`secrets.${unattended.secret}`) },
        run: `mkdir -p "$RUNNER_TEMP/triage" && touch "$RUNNER_TEMP/triage/ran"\n${TRIAGE} --execute --target ${id} --crew ${crew.name} --no-post --patches "$RUNNER_TEMP/triage"\n`,
      },
      { name: "Keep the report and the patch", uses: "actions/upload-artifact@v7", with: RESULTS },
    ],
  };
}

/** The job that may write. It starts no model, and runs none of the patch's code. */
const publishJob = (): Fields => ({
  name: "Publish",
  needs: "triage",
  "runs-on": "ubuntu-latest",
  "timeout-minutes": 10,
  permissions: { contents: "write", issues: "write", "pull-requests": "write" },
  steps: [
    CHECKOUT,
    installStep("Install away-team"),
    { uses: "actions/download-artifact@v8", with: RESULTS },
    {
      name: "Post the report, and open a draft pull request",
      env: { ...ISSUE_ENV, ...IDENTITY },
      run: `git config credential.helper '!gh auth git-credential'\n${TRIAGE} --publish "$RUNNER_TEMP/triage" --pr\n`,
    },
  ],
});

/** A workflow for each labelled issue. Of the issue, only its number reaches a shell, and as a variable. */
function workflowFor(host: Host, crew: Crew): string {
  const workflow = {
    name: "away-team triage",
    on: { issues: { types: ["labeled"] }, issue_comment: { types: ["created"] } },
    permissions: {},
    concurrency: { group: `away-team-${expression("github.event.issue.number")}` },
    jobs: { triage: triageJob(host, crew), publish: publishJob() },
  };
  const note =
    "# Written by `away-team triage --init`. It is yours to edit: in the first job, install your project's dependencies.";
  return `${note}\n${stringify(workflow, { lineWidth: 0, aliasDuplicateObjects: false })}`;
}

export function writeWorkflow(
  machine: Machine,
  wish: { target: HostId | undefined; crew: string | undefined; force: boolean },
): { host: Host; isCurrent: boolean; backup?: string | undefined } {
  const root = requireCheckout(machine.cwd);
  const host = (wish.target && HOSTS[wish.target]) || ALL_HOSTS.find(({ headless }) => headless.unattended);
  if (!host) throw new UsageError("--target is missing.");
  const file = requireInside(root, join(root, WORKFLOW_FILE));
  const text = workflowFor(host, chooseCrew(machine, wish.crew));
  const old = readText(file)?.replaceAll("\r\n", "\n");
  if (old === text) return { host, isCurrent: true };
  if (old !== undefined && !wish.force)
    throw new UserError(`${WORKFLOW_FILE} is there already. --force replaces it, after a backup.`);
  const backup = old === undefined ? undefined : backUp(file, machine);
  writeInside(root, file, text);
  return { host, isCurrent: false, backup };
}
