import { existsSync } from "node:fs";
import { builtInCatalog, crewNamed, projectCatalog } from "../catalog/load";
import type { Crew } from "../catalog/schema";
import { UsageError, UserError } from "../core/errors";
import { HOST_IDS, type HostId } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { findProgram } from "../core/process";
import { isSamePlace, projectRoot, realPath } from "../core/read";
import { unique } from "../core/values";
import { ALL_HOSTS, HOSTS, namedHosts } from "../hosts";
import type { Scope } from "../hosts/host";
import { type Change, changeTo, personalSources, refuseDowngrade } from "./change";
import { type Choices, installsAt, isTeams, NO_CHOICES, type Target } from "./manifest";
import { discoverServers } from "./mcp";
import { refuseHome, type Site, siteOf } from "./site";

// From what the user asks for to the choices of an install, and the change that they mean.

export const detectHosts = (machine: Machine): HostId[] =>
  ALL_HOSTS.filter((host) => findProgram(host.id, machine) || existsSync(host.home(machine))).map((host) => host.id);

/** Whether the host, started from here, would read this target's files: a user may have several profiles. */
export const isInUse = ({ host, home }: Target, machine: Machine): boolean =>
  home === undefined || isSamePlace(home, HOSTS[host].home(machine));

/** The recorded choices with these hosts and crews added. */
export function withAdded(old: Choices, site: Site, hosts: HostId[], crews: string[]): Choices {
  const { machine, scope } = site;
  const missing = hosts.filter((host) => !old.targets.some((known) => known.host === host && isInUse(known, machine)));
  const added = missing.map((host) => (scope === "global" ? { host, home: HOSTS[host].home(machine) } : { host }));
  const targets = [...old.targets, ...added];
  const catalog = scope === "project" ? projectCatalog(site.root) : builtInCatalog();
  const names = crews.map((name) => crewNamed(catalog, name).name);
  return {
    ...old,
    targets: HOST_IDS.flatMap((id) => targets.filter(({ host }) => host === id)),
    crews: unique([...old.crews, ...names]),
    parked: old.parked.filter((name) => !names.includes(name)),
  };
}

/** A global install remembers the folder that it is run in only if that has MCP servers of its own to find again. */
export function withRepository(choices: Choices, { scope, machine }: Site): Choices {
  if (scope === "project") return choices;
  const serversFrom = (folders: string[]): number =>
    discoverServers(personalSources(machine, choices.targets, folders)).names.length;
  const everywhere = serversFrom([]);
  const known = unique([...choices.repositories, projectRoot(machine.cwd)]);
  const adding = known.filter((folder) => serversFrom([folder]) > everywhere);
  const here = realPath(machine.cwd);
  return {
    ...choices,
    repositories: serversFrom([...adding, here]) > serversFrom(adding) ? [...adding, here] : adding,
  };
}

export const crewHere = (machine: Machine, name: string): Crew =>
  crewNamed(projectCatalog(projectRoot(machine.cwd)), name);

interface Wanted {
  target: string[];
  scope?: Scope | undefined;
  force?: boolean;
}

/** The change that enables crews: where they are parked, else where other crews are. Undefined when no host is known. */
export function enabling(machine: Machine, crews: Pick<Crew, "name" | "custom">[], wanted: Wanted): Change | undefined {
  const installs = installsAt(machine);
  const isCustom = crews.some((crew) => crew.custom);
  if (isCustom && wanted.scope === "global")
    throw new UsageError("A repository's own crew can be enabled at project scope only.");
  const holder = installs.find(({ manifest }) => crews.some(({ name }) => manifest.choices.parked.includes(name)));
  const scope = wanted.scope ?? (isCustom ? "project" : ((holder ?? installs[0])?.site.scope ?? "global"));
  const old = installs.find(({ site }) => site.scope === scope)?.manifest;
  if (!wanted.force) refuseDowngrade(old);
  const known = unique(installs.flatMap(({ manifest }) => manifest.choices.targets.map(({ host }) => host)));
  const firstHosts = (): HostId[] => (known.length > 0 ? known : detectHosts(machine));
  const hosts = wanted.target.length > 0 || old ? namedHosts(wanted.target) : firstHosts();
  if (!old && hosts.length === 0) return undefined;
  const site = siteOf(scope, machine);
  refuseHome(site);
  const names = crews.map(({ name }) => name);
  return changeTo(withAdded(old?.choices ?? NO_CHOICES, site, hosts, names), site, old, wanted.force);
}

/**
 * The change that takes a crew out of one install: that of the scope given, else the user's own, else the project's.
 * A built-in crew leaves a team's install only when the scope is named.
 */
export function withdrawing(
  machine: Machine,
  name: string,
  parks: boolean,
  { scope, force }: Omit<Wanted, "target">,
): Change[] {
  const holders = installsAt(machine, scope).filter(({ manifest: { choices } }) =>
    [...choices.crews, ...(parks ? [] : choices.parked)].includes(name),
  );
  return holders.slice(0, 1).flatMap((install) => {
    const { site, manifest } = install;
    const { crews, parked } = manifest.choices;
    if (!scope && isTeams(install) && parks) return [];
    if (!scope && isTeams(install) && builtInCatalog().crews.has(name))
      throw new UserError(
        `Only the team's committed install has the ${name} crew. To change that, add --scope project.`,
      );
    if (!force) refuseDowngrade(manifest);
    const without = (names: string[]): string[] => names.filter((each) => each !== name);
    const lists = { crews: without(crews), parked: [...without(parked), ...(parks ? [name] : [])] };
    return changeTo({ ...manifest.choices, ...lists }, site, manifest, force);
  });
}
