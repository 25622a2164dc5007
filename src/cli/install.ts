import { builtInCatalog, crewNamed, projectCatalog } from "../catalog/load";
import { namesAnyModel } from "../catalog/models";
import { UsageError, UserError } from "../core/errors";
import { HOST_IDS, type HostId } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { findRepository, projectRoot } from "../core/read";
import { unique } from "../core/values";
import { ALL_HOSTS, HOSTS, namedHosts } from "../hosts";
import { SCOPES, type Scope } from "../hosts/host";
import { type Change, changeTo, refuseDowngrade } from "../install/change";
import { detectHosts, withAdded, withRepository } from "../install/choices";
import { COMPANION_NAMES, companionCommands, installCompanion } from "../install/companions";
import { type Choices, LEVELS, NO_CHOICES, readManifest } from "../install/manifest";
import { parseGrant } from "../install/mcp";
import { refuseHome, siteOf } from "../install/site";
import { command, type Invocation } from "./command";
import { CHANGE_FLAGS, carryOut } from "./lifecycle";
import { askOne, askSome, askYesNo, colors, isInteractive, print, printProse, warn } from "./terminal";

const DEFAULT_CREW = "bug";

export const TARGET_FLAG = {
  target: {
    type: "string",
    holds: "list",
    options: [...HOST_IDS, "all"],
    valueHint: "HOSTS",
    description: "Which hosts",
  },
} as const;

const FLAGS = {
  ...TARGET_FLAG,
  scope: {
    type: "enum",
    options: SCOPES,
    valueHint: "SCOPE",
    description: "For you, or for all who clone this repository",
  },
  crew: { type: "string", holds: "list", valueHint: "NAMES", description: "Which crews (default bug)" },
  mcp: {
    type: "string",
    holds: "list",
    excludes: ["no-mcp"],
    valueHint: "NAMES",
    description: "More MCP servers, or single tools",
  },
  "no-mcp": { type: "boolean", description: "Name no MCP server" },
  "default-agent": { type: "boolean", description: "Make the lead the project's default agent on Claude Code" },
  "pre-approve": {
    type: "boolean",
    description: "On Claude Code, approve our reading commands and edits in a scratch ahead",
  },
  plugins: { type: "boolean", description: "Also install the third-party plugins ponytail and caveman" },
  "skip-plugins": { type: "boolean", excludes: ["plugins", "level"], description: "Do not offer them" },
  level: { type: "enum", options: LEVELS, valueHint: "LEVEL", description: "Their level (default ultra)" },
  ...CHANGE_FLAGS,
} as const;

type Given = Invocation<typeof FLAGS>["flags"];

function refuseContradictions(flags: Given): void {
  if ((flags.plugins || flags.level) && flags.scope === "project")
    throw new UsageError("The companion plugins are for the global scope only.");
  if (flags["default-agent"] && flags.scope !== "project")
    throw new UsageError("--default-agent needs --scope project.");
  if (flags["pre-approve"] && flags.scope === "project")
    throw new UsageError("--pre-approve is for the global scope only.");
  for (const grant of flags.mcp) parseGrant(grant);
}

async function chooseScope(flags: Given, machine: Machine, asks: boolean): Promise<Scope> {
  const needsProject = (name: string): boolean =>
    !builtInCatalog().crews.has(name.toLowerCase()) && crewNamed(projectCatalog(projectRoot(machine.cwd)), name).custom;
  const own = flags.crew.find(needsProject);
  if (own && flags.scope === "global")
    throw new UsageError(`${own} is this repository's own crew, so it needs --scope project.`);
  if (own) return "project";
  const canAsk = asks && findRepository(machine.cwd) && !flags.plugins && !flags.level;
  const options = [
    { value: "global" as const, label: "For me", hint: "in every repository" },
    { value: "project" as const, label: "For this repository", hint: "files to commit" },
  ];
  return flags.scope ?? (canAsk ? askOne("Who is it for?", options, "global") : "global");
}

async function chooseHosts(flags: Given, old: Choices, machine: Machine, asks: boolean): Promise<HostId[]> {
  if (flags.target.length > 0) return namedHosts(flags.target);
  const found = old.targets.length > 0 ? unique(old.targets.map((target) => target.host)) : detectHosts(machine);
  const options = ALL_HOSTS.map((host) => ({ value: host.id, label: host.title }));
  if (asks) return askSome("Which hosts?", options, found);
  if (found.length === 0)
    throw new UserError(`No host was found. Name one: away-team install --target ${HOST_IDS.join("|")}|all`);
  return found;
}

export function showStart({ site, manifest, team }: Change, crews = manifest.choices.crews): void {
  const leads = team?.crews.flatMap((crew) => (crews.includes(crew.name) && crew.lead) || []) ?? [];
  const hosts = unique(manifest.choices.targets.map(({ host }) => HOSTS[host]));
  for (const host of hosts) if (host.trust(site.scope)) printProse(`${host.title}: ${host.trust(site.scope)}.`);
  for (const host of hosts.filter((each) => team && !namesAnyModel(each.id, team.catalog, team.config)))
    printProse(
      `${host.title}: every agent runs on your default model. To give each tier its own, set \`models\` in the config.`,
    );
  if (leads.length === 0) return print("Any main agent can now call them.");
  print(
    "",
    "Start it with:",
    ...hosts.flatMap((host) => leads.map((lead) => `  ${colors.bold(host.start(lead, site.scope))}`)),
  );
}

async function installCompanions(hosts: HostId[], machine: Machine, flags: Given): Promise<void> {
  for (const commands of hosts.flatMap((id) => companionCommands(HOSTS[id]))) {
    if (!flags.json) print(...commands.map((argv) => `  ${colors.cyan("run   ")}  ${argv.join(" ")}`));
    const problem = flags["dry-run"] ? undefined : await installCompanion(commands, machine);
    if (problem) warn(`${problem}\nThe crew is installed all the same.`);
  }
}

export const install = command({
  meta: { description: "Install crews into the hosts on this machine" },
  args: FLAGS,
  examples: [
    "away-team install",
    "away-team install --target all --yes",
    "away-team install --scope project --target claude --crew bug,workers",
  ],
  async run({ flags, machine }) {
    refuseContradictions(flags);
    const asks = isInteractive() && !flags.yes && !flags.json;
    const site = siteOf(await chooseScope(flags, machine, asks), machine);
    const isProject = site.scope === "project";
    refuseHome(site);
    const old = readManifest(site);
    if (!flags.force) refuseDowngrade(old);
    const before = old?.choices ?? NO_CHOICES;
    const hosts = await chooseHosts(flags, before, machine, asks);
    const crews = flags.crew.length > 0 || before.crews.length > 0 ? flags.crew : [DEFAULT_CREW];

    const offersDefault = asks && isProject && !old && hosts.some((id) => HOSTS[id].hasDefaultAgent);
    const defaultAgent =
      flags["default-agent"] ||
      before.defaultAgent ||
      (offersDefault && (await askYesNo("Make the lead this project's default agent on Claude Code?", false)));
    const offersApproval =
      asks && !isProject && before.preApprove === undefined && hosts.some((id) => HOSTS[id].hasPreApproval);
    const preApprove =
      flags["pre-approve"] ||
      (offersApproval
        ? await askYesNo(
            "Let Claude Code run away-team's reading commands, and edit its scratch copies, without asking?",
            false,
          )
        : before.preApprove);
    const offersPlugins = asks && !isProject && !old && !flags["skip-plugins"];
    const wantsPlugins =
      flags.plugins ||
      flags.level !== undefined ||
      (offersPlugins && (await askYesNo(`Also download the third-party plugins ${COMPANION_NAMES}?`, false)));
    const choices: Choices = {
      ...withRepository(withAdded(before, site, hosts, crews), site),
      mcp: flags["no-mcp"] ? [] : unique([...before.mcp, ...flags.mcp]),
      discoverMcp: flags.mcp.length > 0 || (before.discoverMcp && !flags["no-mcp"]),
      defaultAgent,
      preApprove,
      level: wantsPlugins ? (flags.level ?? before.level ?? "ultra") : before.level,
    };
    const change = changeTo(choices, site, old, flags.force);
    if (!(await carryOut([change], flags))) return 1;
    if (wantsPlugins) await installCompanions(hosts, machine, flags);
    if (flags.json || flags["dry-run"]) return 0;
    print("", colors.green(`Installed: ${choices.crews.join(", ")}.`));
    showStart(change);
    return 0;
  },
});
