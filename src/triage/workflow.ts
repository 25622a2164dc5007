import { join } from "node:path";
import { stringify } from "yaml";
import type { Crew } from "../catalog/schema";
import { UsageError, UserError } from "../core/errors";
import { requireInside, writeInside } from "../core/inside";
import type { Machine } from "../core/machine";
import { readText } from "../core/read";
import { releaseFolder, VERSION } from "../core/release";
import { requireCheckout } from "../core/repository";
import { ALL_HOSTS, HOSTS } from "../hosts";
import type { Host } from "../hosts/host";
import type { HostId } from "../hosts/registry";
import { backUp } from "../install/backup";
import { chooseCrew } from "../run/prepare";
import { CLOUD_LABEL } from "./route";

export const WORKFLOW_FILE = ".github/workflows/away-team-triage.yml";

const expression = (text: string): string => `\${{ ${text} }}`;

/** A workflow with one job for each labelled issue. Of the issue, only its number reaches a shell, and as a variable. */
export function workflowFor(host: Host, crew: Crew): string {
  const { unattended } = host.headless;
  if (!unattended)
    throw new UserError(
      `${host.title} runs a hook only after a person approves it, so it cannot be guarded on a runner. Name another --target.`,
    );
  const release = releaseFolder(VERSION);
  // A project's hooks need a trusted folder, which a new runner does not have on every host.
  const install = crew.custom
    ? "away-team update --scope project --yes"
    : `away-team install --target ${host.id} --crew ${crew.name} --no-mcp --yes`;
  const job = {
    if: `github.event.label.name == 'away-team' || (startsWith(github.event.label.name, 'away-team:') && github.event.label.name != '${CLOUD_LABEL}')`,
    "runs-on": "ubuntu-latest",
    "timeout-minutes": 40,
    concurrency: { group: `away-team-${expression("github.event.issue.number")}` },
    permissions: { contents: "read", issues: "write" },
    steps: [
      { uses: "actions/checkout@v5", with: { "persist-credentials": false, "fetch-depth": 0 } },
      {
        name: "Install the host and the crew",
        env: { AWAY_TEAM_FROM: expression(`vars.AWAY_TEAM_FROM${release ? ` || '${release}'` : ""}`) },
        run: [
          `curl -fsSL "\${AWAY_TEAM_FROM:?Set this repository variable to the address of a release}/install.sh" -o "$RUNNER_TEMP/install.sh"`,
          'sh "$RUNNER_TEMP/install.sh" --to "$RUNNER_TEMP/bin"',
          'echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"',
          `npm install --global ${unattended.package}`,
          `"$RUNNER_TEMP"/bin/${install}`,
          "",
        ].join("\n"),
      },
      {
        name: "Triage the issue",
        env: {
          ISSUE: expression("github.event.issue.number"),
          GH_TOKEN: expression("github.token"),
          [unattended.secret]: expression(`secrets.${unattended.secret}`),
        },
        run: `away-team triage --once --execute --target ${host.id} --crew ${crew.name} --repo "$GITHUB_REPOSITORY" --issue "$ISSUE" --patches "$RUNNER_TEMP/patches"`,
      },
      {
        name: "Keep the proven patch, for away-team land",
        if: "always()",
        uses: "actions/upload-artifact@v4",
        with: {
          name: `patch-${expression("github.event.issue.number")}`,
          path: `${expression("runner.temp")}/patches`,
          "if-no-files-found": "ignore",
        },
      },
    ],
  };
  const workflow = {
    name: "away-team triage",
    on: { issues: { types: ["labeled"] } },
    permissions: {},
    jobs: { triage: job },
  };
  return `# Written by \`away-team triage --init\`. It is yours to edit: add the steps that install your project's dependencies.\n${stringify(workflow, { lineWidth: 0 })}`;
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
