import { crewNamed, projectCatalog } from "../../catalog/load";
import type { Crew } from "../../catalog/schema";
import { UsageError, UserError } from "../../core/errors";
import type { Machine } from "../../core/machine";
import { projectRoot } from "../../core/read";
import { HOST_IDS } from "../../core/roles";
import { unique } from "../../core/values";
import type { Scope } from "../../hosts/host";
import { type Change, changeTo, refuseDowngrade } from "../../install/change";
import { installsAt, listedCrews, NO_CHOICES } from "../../install/manifest";
import { refuseHome, siteOf } from "../../install/site";
import { command } from "../command";
import { detectHosts, namedHosts, showStart, TARGET_FLAG, withAdded } from "../install";
import { CHANGE_FLAGS, carryOut, SCOPE_FLAG } from "../lifecycle";
import { print } from "../terminal";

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

/** Enables crews whose files were just written, and says how to start them. */
export async function enableWritten(machine: Machine, names: string[], target: string[]): Promise<number> {
  const change = enabling(
    machine,
    names.map((name) => ({ name, custom: true })),
    { target },
  );
  if (!change) {
    print(`No host was found. Name one: away-team crew enable ${names[0]} --target HOST`);
    return 0;
  }
  if (!(await carryOut([change], { yes: true, "dry-run": false, json: false }))) return 1;
  showStart(change, names);
  return 0;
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

export const enable = command({
  summary: "Install a crew, or bring back a parked one",
  operands: "NAME",
  flags: { ...TARGET_FLAG, ...SCOPE_FLAG, ...CHANGE_FLAGS },
  examples: ["away-team crew enable engineering"],
  async run({ flags, operands: [given = ""], machine }) {
    const crew = crewHere(machine, given);
    const change = enabling(machine, [crew], flags);
    if (!change) throw new UserError(`No host was found. Name one with --target ${HOST_IDS.join("|")}|all.`);
    if (!(await carryOut([change], flags))) return 1;
    if (!flags.json && !flags["dry-run"]) showStart(change, [crew.name]);
    return 0;
  },
});

export const disable = command({
  summary: "Take a crew out of the hosts, and keep all that belongs to it",
  operands: "NAME",
  flags: { ...SCOPE_FLAG, ...CHANGE_FLAGS },
  examples: ["away-team crew disable engineering"],
  async run({ flags, operands: [given = ""], machine }) {
    // An install may list a crew whose file is gone.
    const name = listedCrews(machine, "crews", "parked").includes(given) ? given : crewHere(machine, given).name;
    const changes = withdrawing(machine, name, true, flags);
    if (!(await carryOut(changes, flags))) return 1;
    if (!flags.json && !flags["dry-run"])
      print(
        changes.length > 0
          ? `Parked. \`away-team crew enable ${name}\` brings it back.`
          : `The ${name} crew is not enabled.`,
      );
    return 0;
  },
});
