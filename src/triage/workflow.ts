import { stringify } from "yaml";
import type { Crew } from "../catalog/schema";
import { UserError } from "../core/errors";
import { releaseFolder, VERSION } from "../core/release";
import type { Host } from "../hosts/host";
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
        run: `away-team triage --once --execute --target ${host.id} --crew ${crew.name} --repo "$GITHUB_REPOSITORY" --issue "$ISSUE"`,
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
