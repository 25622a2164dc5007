import { accessSync, constants, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { builtInCatalog, crewNamed, projectCatalog } from "../catalog/load";
import { loadConfig } from "../config/schema";
import { UserError } from "../core/errors";
import { isIgnored } from "../core/git";
import { installedExecutable, type Machine, ownFolder, PROJECT_FOLDER, scratchFolder } from "../core/machine";
import type { Output } from "../core/output";
import { projectRoot, readExactly, realPath } from "../core/read";
import { buildId, VERSION } from "../core/release";
import { ROSTER_FILE } from "../core/roles";
import { unique } from "../core/values";
import { ALL_HOSTS, HOSTS } from "../hosts";
import type { McpSource, RenderTarget } from "../hosts/host";
import { companionOutputs } from "./companions";
import { onePerFile, respelled } from "./linked";
import type { Choices, Manifest, Target } from "./manifest";
import { ALWAYS_NAMED, discoverServers, grantsOf } from "./mcp";
import { changesDisk, type FileStep, planOf } from "./plan";
import { launcherFiles, renderHost, rosterText, type Team } from "./render";
import type { Site } from "./site";

/** What it takes to bring a site to a set of choices. Every lifecycle command is one of these, shown or applied. */
export interface Change {
  site: Site;
  old: Manifest | undefined;
  manifest: Manifest;
  steps: FileStep[];
  /** What happens to the installed copy of the executable. */
  executable: "copy" | "remove" | "keep";
  /** Undefined when nothing is left installed. */
  team: Team | undefined;
  warnings: string[];
}

export function destinationOf(site: Site, target: Target): RenderTarget {
  if (site.scope === "project") return { scope: "project", folder: site.root };
  const host = HOSTS[target.host];
  const folder = target.home ?? host.home(site.machine);
  return {
    scope: "global",
    folder,
    ...host.userSettings?.(folder),
    executable: installedExecutable(site.machine),
    platform: site.machine.platform,
  };
}

/** The user's servers, as the hosts would find them when started in these folders. */
export function personalSources(machine: Machine, targets: Target[], folders: string[]): McpSource[] {
  const homes = [...targets, ...ALL_HOSTS.map((host) => ({ host: host.id, home: host.home(machine) }))];
  return [
    ...homes.flatMap(({ host, home }) => (home ? HOSTS[host].userMcpSources(machine, home, folders) : [])),
    ...unique(folders.flatMap((folder) => [folder, projectRoot(folder)])).flatMap(repositorySources),
  ];
}

const repositorySources = (folder: string): McpSource[] =>
  ALL_HOSTS.flatMap((host) => host.repositoryMcpSources(folder));

/** A project's files are committed, so they name only the servers in those of its configs that are shared too. */
const mcpSources = ({ scope, machine, root }: Site, choices: Choices): McpSource[] =>
  scope === "project"
    ? repositorySources(root).filter(({ file }) => existsSync(file) && !isIgnored(file))
    : personalSources(machine, choices.targets, choices.repositories);

/** Steps for the user's own files that our edits of shared files would otherwise put out of order. */
function followUpsOf(steps: FileStep[], site: Site, targets: Target[]): FileStep[] {
  return targets.flatMap((target) => {
    const host = HOSTS[target.host];
    const home = target.home ?? host.home(site.machine);
    const folder = site.scope === "global" ? home : join(site.root, host.projectFolder);
    const edits = steps.filter((step) => host.sharedFiles.some((name) => join(folder, name) === step.path));
    return edits
      .filter(changesDisk)
      .flatMap((edit) => host.followUps?.(edit, home) ?? [])
      .map(({ path, content }): FileStep => {
        const note = "your own hooks keep their approvals";
        return { path, action: "update", before: readExactly(path), after: content, note };
      })
      .filter(changesDisk);
  });
}

function teamOf(site: Site, choices: Choices, servers: string[]): Team {
  const isProject = site.scope === "project";
  const catalog = isProject ? projectCatalog(site.root) : builtInCatalog();
  const config = loadConfig(isProject ? join(site.root, PROJECT_FOLDER) : ownFolder(site.machine, "config"), {
    isProject,
    agents: isProject ? [...catalog.agents.keys()] : undefined,
  });
  const lost = choices.crews.find((name) => !catalog.crews.has(name));
  if (lost)
    throw new UserError(
      `The ${lost} crew is enabled, but no file in ${PROJECT_FOLDER}/crews defines it. Restore that, or run \`away-team crew remove ${lost}\`.`,
    );
  const named = choices.discoverMcp ? unique([...ALWAYS_NAMED, ...servers]) : [];
  const mcp = grantsOf(named, [...choices.mcp, ...(choices.discoverMcp ? config.mcp.add : [])], config.mcp.exclude);
  return {
    catalog,
    config,
    crews: choices.crews.map((name) => crewNamed(catalog, name)),
    mcp,
    defaultAgent: choices.defaultAgent,
    preApproved: choices.preApprove && !isProject ? realPath(scratchFolder(site.machine)) : undefined,
  };
}

function outputsOf(site: Site, choices: Choices, team: Team): Output[] {
  if (team.crews.length === 0) return [];
  const folder = join(site.root, PROJECT_FOLDER);
  const own =
    site.scope === "project"
      ? [...launcherFiles(join(folder, "hooks")), { path: join(folder, ROSTER_FILE), content: rosterText(team) }]
      : [];
  return [
    ...own,
    ...choices.targets.flatMap((target) => renderHost(HOSTS[target.host], destinationOf(site, target), team)),
  ];
}

function executableAction(site: Site, old: Manifest | undefined, isWanted: boolean): Change["executable"] {
  const path = installedExecutable(site.machine);
  if (site.scope === "project") return "keep";
  if (!isWanted) return old && existsSync(path) ? "remove" : "keep";
  if (!Bun.isStandaloneExecutable)
    throw new UserError("Hooks need the compiled executable. Run this with `npm start --`.");
  try {
    accessSync(path, constants.X_OK);
    return old?.build === buildId && statSync(path).size === statSync(process.execPath).size ? "keep" : "copy";
  } catch {
    return "copy";
  }
}

export function changeTo(choices: Choices, site: Site, old: Manifest | undefined, force = false): Change {
  const isWanted = choices.targets.length > 0;
  const { names: servers, warnings } = discoverServers(
    isWanted && choices.discoverMcp ? mcpSources(site, choices) : [],
  );
  const team = isWanted ? teamOf(site, choices, servers) : undefined;
  // The user's config may name another repository's agent, so this is no error.
  for (const name of Object.keys(team?.config.agents ?? {}).filter((each) => !team?.catalog.agents.has(each)))
    warnings.push(
      `Your config names ${name}, which is not one of ${[...(team?.catalog.agents.keys() ?? [])].join(", ")}.`,
    );
  const outputs = onePerFile(
    team ? [...outputsOf(site, choices, team), ...companionOutputs(choices, site.machine)] : [],
  );
  // A symlink in a cloned repository must not carry a write out of it.
  if (site.scope === "project")
    for (const output of outputs)
      site.absolute(site.stored(output.path), "entries" in output ? "shared" : "own", choices);
  const written = { files: respelled(old?.files ?? {}, outputs), shared: respelled(old?.shared ?? {}, outputs) };
  const { steps, files, shared } = planOf(outputs, readExactly, written, force);
  steps.push(...followUpsOf(steps, site, old?.choices.targets ?? []));
  const build = site.scope === "global" ? buildId : undefined;
  const folders = old?.folders ?? [];
  const manifest: Manifest = { version: 1, release: VERSION, choices, servers, files, shared, folders, build };
  return { site, old, manifest, steps, executable: executableAction(site, old, isWanted), team, warnings };
}

export function refuseDowngrade(old: Manifest | undefined): void {
  if (old && Bun.semver.order(old.release, VERSION) > 0) {
    throw new UserError(
      `Version ${old.release} is installed, and this is the older ${VERSION}. Upgrade this executable, or pass --force to downgrade.`,
    );
  }
}
