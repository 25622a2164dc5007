import type { Machine } from "../core/machine";
import { OWN_SCRATCH } from "../core/roles";
import { DEFAULT_SECONDS } from "../instruments/check";
import type { Printout } from "../pipeline/mailbox";
import { scratchAround } from "../scratch/records";
import { enterScratch } from "../waiting/assign";
import { progress } from "./progress";
import { fail, note, print, printJson } from "./terminal";

// The flags that the instruments share.

export const TIMEOUT_FLAG = {
  timeout: {
    type: "string",
    holds: "number",
    valueHint: "SECONDS",
    description: `End a step and all that it started after this long (default ${DEFAULT_SECONDS})`,
  },
} as const;

export const IN_FLAG = { in: { type: "string", valueHint: "ID", description: "Work in this scratch" } } as const;

/** Where an instrument works: here, or at the same place in the scratch that --in names. */
export async function workplace(
  flags: { in: string | undefined; timeout?: number | undefined },
  machine: Machine,
): Promise<Machine> {
  const byDefault =
    machine.env[OWN_SCRATCH] && !scratchAround(machine, machine.cwd) ? machine.env[OWN_SCRATCH] : undefined;
  const id = flags.in ?? byDefault;
  if (!id) return machine;
  const entered = await enterScratch(id, { machine, seconds: flags.timeout ?? DEFAULT_SECONDS, progress });
  note(...entered.notes);
  return entered.machine;
}

/** Returns the exit code. */
export function printOut({ lines, notes, json, error, exitCode }: Printout, asJson: boolean): number {
  if (error) fail(error);
  else if (asJson) printJson(json);
  else {
    note(...notes);
    print(...lines);
  }
  return exitCode;
}
