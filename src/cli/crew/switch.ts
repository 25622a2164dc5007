import { UserError } from "../../core/errors";
import { HOST_IDS } from "../../core/host-ids";
import type { Machine } from "../../core/machine";
import { crewHere, enabling, withdrawing } from "../../install/choices";
import { listedCrews } from "../../install/manifest";
import { setParkedHere } from "../../install/parking";
import { command } from "../command";
import { showStart, TARGET_FLAG } from "../install";
import { CHANGE_FLAGS, carryOut, SCOPE_FLAG } from "../lifecycle";
import { print } from "../terminal";

/** Enables crews whose files were just written, and says how to start them. */
export async function enableWritten(machine: Machine, names: string[], target: string[]): Promise<number> {
  const crews = names.map((name) => ({ name, custom: true }));
  const change = enabling(machine, crews, { target });
  if (!change) {
    print(`No host was found. Name one: away-team crew enable ${names[0]} --target HOST`);
    return 0;
  }
  if (!(await carryOut([change], { yes: true, "dry-run": false, json: false }))) return 1;
  showStart(change, names);
  return 0;
}

export const enable = command({
  meta: { description: "Install a crew, or bring back a parked one" },
  operands: "NAME",
  args: { ...TARGET_FLAG, ...SCOPE_FLAG, ...CHANGE_FLAGS },
  examples: ["away-team crew enable engineering"],
  async run({ flags, operands: [given = ""], machine }) {
    const crew = crewHere(machine, given);
    if (!flags["dry-run"]) setParkedHere(machine, crew.name, false);
    const change = enabling(machine, [crew], flags);
    if (!change) throw new UserError(`No host was found. Name one with --target ${HOST_IDS.join("|")}|all.`);
    if (!(await carryOut([change], flags))) return 1;
    if (!flags.json && !flags["dry-run"]) showStart(change, [crew.name]);
    return 0;
  },
});

export const disable = command({
  meta: { description: "Take a crew out of the hosts, and keep all that belongs to it" },
  operands: "NAME",
  args: { ...SCOPE_FLAG, ...CHANGE_FLAGS },
  examples: ["away-team crew disable engineering"],
  async run({ flags, operands: [given = ""], machine }) {
    // An install may list a crew whose file is gone.
    const name = listedCrews(machine, "crews", "parked").includes(given) ? given : crewHere(machine, given).name;
    const changes = withdrawing(machine, name, true, flags);
    if (!(await carryOut(changes, flags))) return 1;
    const isParkedHere =
      changes.length === 0 && !flags.scope && !flags["dry-run"] && setParkedHere(machine, name, true);
    if (flags.json || flags["dry-run"]) return 0;
    if (isParkedHere) print("The team's files stay, so this holds for your clone alone.");
    if (changes.length > 0 || isParkedHere) print(`Parked. \`away-team crew enable ${name}\` brings it back.`);
    else print(`The ${name} crew is not enabled.`);
    return 0;
  },
});
