import { existsSync } from "node:fs";
import { builtInCatalog, crewNamed, projectCatalog } from "../catalog/load";
import type { Crew } from "../catalog/schema";
import { UsageError } from "../core/errors";
import type { Machine } from "../core/machine";
import { findProgram } from "../core/process";
import { projectRoot } from "../core/read";
import { unique } from "../core/values";
import { ALL_HOSTS, HOSTS, namedHosts } from "../hosts";
import type { Scope } from "../hosts/host";
import type { HostId } from "../hosts/registry";
import { HOST_IDS } from "../hosts/registry";
import type { Change } from "./change";
import { changeTo, refuseDowngrade } from "./change";
import type { Choices } from "./manifest";
import { installsAt, NO_CHOICES } from "./manifest";
import type { Site } from "./site";
import { refuseHome, siteOf } from "./site";

// From what the user asks for to the choices of an install, and the change that they mean.

export const detectHosts = (machine: Machine): HostId[] =>
  ALL_HOSTS.filter((host) => findProgram(host.id, machine) || existsSync(host.home(machine))).map((host) => host.id);

/** The recorded choices with these hosts and crews added. */
export function withAdded(old: Choices, site: Site, hosts: HostId[], crews: string[]): Choices {
  const { machine, scope } = site;
  const added = hosts.map((host) => (scope === "global" ? { host, home: HOSTS[host].home(machine) } : { host }));
  const targets = [
    ...old.targets,
    ...added.filter((target) => !old.targets.some((known) => Bun.deepEquals(known, target))),
  ];
  const catalog = scope === "project" ? projectCatalog(site.root) : builtInCatalog();
  const names = crews.map((name) => crewNamed(catalog, name).name);
  return {
    ...old,
    targets: HOST_IDS.flatMap((id) => targets.filter(({ host }) => host === id)),
    crews: unique([...old.crews, ...names]),
    parked: old.parked.filter((name) => !names.includes(name)),
  };
}

/** A global install remembers a repository only if it has MCP servers to find again. */
export function withRepository(choices: Choices, site: Site): Choices {
  const hasServers = (root: string): boolean =>
    ALL_HOSTS.some((host) => host.repositoryMcpSources(root).some(({ file }) => existsSync(file)));
  return site.scope === "global"
    ? { ...choices, repositories: unique([...choices.repositories, site.root]).filter(hasServers) }
    : choices;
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
  const hosts =
    wanted.target.length > 0 ? namedHosts(wanted.target) : old ? [] : known.length > 0 ? known : detectHosts(machine);
  if (!old && hosts.length === 0) return undefined;
  const site = siteOf(scope, machine);
  refuseHome(site);
  return changeTo(
    withAdded(
      old?.choices ?? NO_CHOICES,
      site,
      hosts,
      crews.map(({ name }) => name),
    ),
    site,
    old,
    wanted.force,
  );
}

/** The changes that take a crew out of each install that has it. */
export function withdrawing(
  machine: Machine,
  name: string,
  parks: boolean,
  { scope, force }: Omit<Wanted, "target">,
): Change[] {
  return installsAt(machine, scope).flatMap(({ site, manifest }) => {
    const { crews, parked } = manifest.choices;
    if (!crews.includes(name) && (parks || !parked.includes(name))) return [];
    if (!force) refuseDowngrade(manifest);
    const without = (names: string[]): string[] => names.filter((each) => each !== name);
    return changeTo(
      { ...manifest.choices, crews: without(crews), parked: [...without(parked), ...(parks ? [name] : [])] },
      site,
      manifest,
      force,
    );
  });
}
