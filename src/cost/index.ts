import { join } from "node:path";
import { projectCatalog } from "../catalog/load";
import { type Config, loadConfig } from "../config/schema";
import { HOST_IDS, type HostId } from "../core/host-ids";
import { type Machine, ownFolder, PROJECT_FOLDER } from "../core/machine";
import { isInside, projectRoot, realPath } from "../core/read";
import { checkoutsOf } from "../core/repository";
import { unique } from "../core/values";
import { HOSTS } from "../hosts";
import { installsAt } from "../install/manifest";
import { type Bill, billOf } from "./bill";
import { tallyLogs } from "./tally";

export interface CostQuery {
  hosts?: readonly HostId[] | undefined;
  since?: Date | undefined;
  /** Only this conversation. */
  only?: string | undefined;
  /** Only conversations in this repository. */
  here?: boolean | undefined;
}

/** The user's config and the repository's. Where both set a price, the user's counts. */
export function configsHere(machine: Machine): { own: Config; project: Config; prices: Config["prices"] } {
  const own = loadConfig(ownFolder(machine, "config"), { isProject: false });
  const project = loadConfig(join(projectRoot(machine.cwd), PROJECT_FOLDER), { isProject: true });
  return { own, project, prices: { ...project.prices, ...own.prices } };
}

export function readBills(machine: Machine, { hosts = HOST_IDS, since, only, here }: CostQuery): Bill[] {
  const root = projectRoot(machine.cwd);
  const installs = installsAt(machine);
  const targets = installs.flatMap(({ manifest }) => manifest.choices.targets);
  const homes = hosts.flatMap((host) =>
    unique([
      HOSTS[host].usage.folder?.(machine) ?? HOSTS[host].home(machine),
      ...targets.flatMap((target) => (target.host === host && target.home) || []),
    ]).map((home) => ({ host, home })),
  );
  const checkouts = [root, ...checkoutsOf(root)].map(realPath);
  const catalog = projectCatalog(root);
  const { own, project, prices } = configsHere(machine);
  const hasProjectInstall = installs.some(({ site }) => site.scope === "project");
  return tallyLogs({ homes, since, only }).flatMap((tally) => {
    const isHere =
      tally.folder !== undefined && checkouts.some((checkout) => isInside(checkout, realPath(tally.folder ?? "")));
    const config = { ...(isHere && hasProjectInstall ? project : own), prices };
    return here && !isHere ? [] : billOf(tally, { catalog, config });
  });
}
