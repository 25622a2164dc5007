import { UsageError, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { writtenAt } from "../core/read";
import { DEFAULT_SECONDS } from "../instruments/check";
import { checkoutAt, chooseScratch, ownScratch, scratchesOf } from "../scratch";
import { fill } from "../scratch/fill";
import { discardScratch, expireScratches, stateOf } from "../waiting/scratches";
import { command, DRY_RUN, JSON_FLAG } from "./command";
import { progress } from "./progress";
import { localTime, note, print, printJson, table } from "./terminal";

function list(machine: Machine, asJson: boolean): void {
  const rows = scratchesOf(machine, checkoutAt(machine)).map((each) => ({
    id: each.id,
    state: stateOf(each, machine),
    used: new Date(writtenAt(each.records)).toISOString(),
    path: each.path,
    checkout: each.checkout,
  }));
  if (asJson) printJson(rows);
  else if (rows.length === 0) print("This repository has no scratch.");
  else
    print(
      table(
        ["Id", "State", "Used", "Path"],
        rows.map((row) => [row.id, row.state, localTime(row.used), row.path]),
      ),
    );
}

function clean(machine: Machine, id: string | undefined, isDryRun: boolean, asJson: boolean): void {
  const named = id ? ownScratch(machine, id) : undefined;
  if (id && !named) throw new UserError(`There is no scratch ${id}.`);
  const rows = (named ? [named] : scratchesOf(machine, checkoutAt(machine))).map((each) => {
    const state = stateOf(each, machine);
    const mayGo = state !== "busy" && (Boolean(named) || state !== "holds work");
    return { id: each.id, path: each.path, state, removed: mayGo && (isDryRun || discardScratch(each, machine)) };
  });
  if (asJson) return printJson(rows);
  for (const { id, state, removed } of rows) {
    if (removed) print(`${isDryRun ? "Would remove" : "Removed"} ${id}.`);
    else if (state !== "holds work") print(`Kept ${id}, which is in use.`);
    else print(`Kept ${id}, which holds unproven work. \`away-team scratch ${id} --clean\` removes it.`);
  }
  if (rows.length === 0) print("This repository has no scratch.");
}

export const scratch = command({
  meta: { description: "Print the path of a private copy of this checkout, made or brought up to date" },
  operands: "[ID]",
  args: {
    list: { type: "boolean", description: "List this repository's scratches" },
    clean: { type: "boolean", description: "Remove them. One with unproven work goes only when it is named" },
    ...DRY_RUN,
    ...JSON_FLAG,
  },
  examples: ['cd "$(away-team scratch)"', "away-team scratch --list", "away-team scratch --clean"],
  async run({ flags, operands: [id], machine }) {
    if (flags.list && (flags.clean || id)) throw new UsageError("--list takes no ID, and does not go with --clean.");
    if (flags.list) return list(machine, flags.json);
    if (flags.clean) return clean(machine, id, flags["dry-run"], flags.json);
    if (!flags["dry-run"]) expireScratches(machine);
    const chosen = chooseScratch(machine, id, flags["dry-run"]);
    const notes = flags["dry-run"] ? [] : await fill(chosen, { machine, seconds: DEFAULT_SECONDS * 6, progress }, true);
    if (flags.json) return printJson({ id: chosen.id, path: chosen.path, checkout: chosen.checkout, notes });
    note(...notes);
    print(chosen.path);
  },
});
