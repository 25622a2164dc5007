import { existsSync, mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { messageOf, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { listFolder, readText } from "../core/read";
import type { Parsed } from "../core/record";
import { optionalText, parsed, readRecord, texts } from "../core/record";
import { IN_FENCE, MAILBOX } from "../core/roles";
import { parseLine, shortHash } from "../core/values";
import { removeTree, saveRecord } from "../core/write";
import { fetchReport } from "../forge";
import { privateFolder } from "../scratch/records";

// How an agent's instrument asks the pipeline that started the agent. It uses files in the temp folder, as a host's
// sandbox may allow nothing else.

const POLL_MS = 25;
const REQUEST = ".request";

/** What an instrument prints, and how it ends. */
const answerSchema = v.object({
  lines: texts,
  notes: texts,
  json: v.unknown(),
  exitCode: v.number(),
  error: optionalText,
});

export type Printout = Parsed<typeof answerSchema>;

const variablesIn = ({ env }: Machine): Map<string, [string, string]> =>
  new Map(Object.entries(env).map(([name, value = ""]) => [shortHash(`${name}=${value}`), [name, value]]));

/** Undefined where no pipeline is there to ask. `variables` is added: those that the pipeline lacks, so that no key is written. */
export async function askPipeline(request: object, machine: Machine): Promise<Printout | undefined> {
  const folder = machine.env[MAILBOX];
  const known = folder && readRecord(join(folder, "variables"), v.object({ hashes: texts }));
  if (!known) return undefined;
  const variables = [...variablesIn(machine)].flatMap(([hash, entry]) => (known.hashes.includes(hash) ? [] : [entry]));
  const file = join(folder, crypto.randomUUID());
  saveRecord(file + REQUEST, { ...request, variables: Object.fromEntries(variables) });
  for (; existsSync(folder); await Bun.sleep(POLL_MS)) {
    const answer = readRecord(file, answerSchema);
    if (answer) return answer;
  }
  throw new UserError("The run that started this agent has ended.");
}

/** Answers requests, one at a time, while `work` lasts. */
export async function withMailbox<T>(
  machine: Machine,
  answer: (request: unknown) => Promise<Printout>,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(privateFolder(machine), "mailbox-"));
  saveRecord(join(folder, "variables"), { hashes: [...variablesIn(machine).keys()] });
  let isOpen = true;
  async function serve(): Promise<void> {
    for (; isOpen; await Bun.sleep(POLL_MS)) {
      const name = listFolder(folder).find((each) => each.endsWith(REQUEST));
      if (!name) continue;
      const request = parseLine(readText(join(folder, name)) ?? "");
      removeTree(join(folder, name));
      const printout = await answer(request).catch((error): Printout => {
        const exitCode = error instanceof UserError ? error.exitCode : 1;
        return { lines: [], notes: [], json: null, exitCode, error: messageOf(error) };
      });
      saveRecord(join(folder, basename(name, REQUEST)), printout);
    }
  }
  const serving = serve();
  try {
    return await work(folder);
  } finally {
    isOpen = false;
    await serving;
    removeTree(folder);
  }
}

const fetchedSchema = v.object({ text: v.string(), evidence: v.string() });

/** Behind the fence an agent has no login to the forge, so the pipeline fetches a link's report for it. */
export async function fetchAnywhere(
  given: string,
  checkout: string,
  machine: Machine,
): Promise<Parsed<typeof fetchedSchema> | undefined> {
  const answer = machine.env[IN_FENCE] && given.length < 1000 && (await askPipeline({ kind: "fetch", given }, machine));
  if (!answer) return fetchReport(given, checkout, machine);
  if (answer.error) throw new UserError(answer.error);
  return parsed(fetchedSchema, answer.json);
}
