import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import * as v from "valibot";
import { findReport } from "../contracts/report";
import { UserError } from "../core/errors";
import { jsonText } from "../core/json-file";
import type { Machine } from "../core/machine";
import { readRecord } from "../core/read";
import { checkoutsOf } from "../core/repository";
import { clip, firstFew, oneLine } from "../core/values";
import { writeAtomic } from "../core/write";
import { listReports } from "../journal/reports";
import { landingsIn } from "../patch/land/landing";
import { isSealed, type Proof, proofLine, proofsOf, stillHolds } from "../patch/proof/record";

const MAX_FILE_BYTES = 300_000_000;

/** A proven patch, and the message for its commit. */
export interface Waiting {
  proof: Proof;
  message: string;
}

export function waitingOf(proof: Proof, machine: Machine): Waiting {
  const saved = listReports(machine, proof.checkout).find((report) => report.proof?.id === proof.id);
  const { Subject, Fix, "Root cause": cause } = findReport(saved?.text ?? "", ["diagnosis"])?.fields ?? {};
  const line = oneLine(Subject || Fix?.split(/(?<=\.) /)[0] || `Fix ${firstFew(proof.fixFiles, 3)}`);
  const subject = clip(line.replace(/^(["`])(.*)\1$/, "$2").replace(/\.$/, ""), 100);
  const body = [cause, proofLine(proof)].flatMap((part) => (part ? Bun.wrapAnsi(part, 72) : []));
  return { proof, message: `${[subject, ...body].join("\n\n")}\n` };
}

/** The patches that were proven in a scratch and have not landed. Those that were undone count only when there is no other. */
function waitingIn(checkout: string, machine: Machine): Proof[] {
  const landings = new Map(
    checkoutsOf(checkout)
      .filter(existsSync)
      .flatMap(landingsIn)
      .map((each) => [each.proof, each]),
  );
  const latest = new Map<string, Proof>();
  for (const proof of proofsOf(machine, checkout))
    if (proof.scratch) latest.getOrInsert(JSON.stringify(proof.scratch), proof);
  const open = [...latest.values()].filter((proof) => stillHolds(machine, proof));
  const fresh = open.filter(({ id }) => !landings.get(id)?.commit);
  return fresh.length > 0 ? fresh : open.filter(({ id }) => landings.get(id)?.isUndone);
}

const content = v.nullable(v.object({ mode: v.picklist(["100644", "100755", "120000"]), data: v.string() }));
const isPlainPath = (path: string): boolean =>
  !/^[a-z]:|\0/i.test(path) && path.split(/[\\/]/).every((part) => !/^(\.*|\.git|git~1)[. ]*$/i.test(part));
const fileSchema = v.object({
  message: v.string(),
  proof: v.looseObject({
    patch: v.array(v.object({ path: v.pipe(v.string(), v.check(isPlainPath)), before: content, after: content })),
  }),
});

export const savePatch = (file: string, waiting: Waiting): void => writeAtomic(file, jsonText(waiting));

function readPatch(file: string): Waiting {
  const stat = statSync(file);
  if (!stat.isFile() || stat.size > MAX_FILE_BYTES)
    throw new UserError(`${file} is not a file of at most ${MAX_FILE_BYTES / 1e6} MB.`);
  const waiting = readRecord<Waiting>(file);
  if (!v.is(fileSchema, waiting) || !isSealed(waiting.proof))
    throw new UserError(`${file} is not a patch that away-team proved, or it was changed since.`);
  return waiting;
}

/** What `land [ID | FILE]` means. */
export function choosePatch(checkout: string, given: string | undefined, machine: Machine): Waiting {
  if (given && !/^[\da-f]{8}$/i.test(given) && existsSync(resolve(machine.cwd, given)))
    return readPatch(resolve(machine.cwd, given));
  const id = given?.toLowerCase().replace(/^@\w+:/, "");
  const wanted = listReports(machine, checkout).find((report) => report.id === id)?.proof?.id ?? id;
  const named =
    wanted && proofsOf(machine, checkout).find((proof) => proof.id === wanted || proof.scratch?.id === wanted);
  if (named && !stillHolds(machine, named))
    throw new UserError(`The patch has changed since the proof ${named.id}. Run \`away-team verify\` again.`);
  if (named) return waitingOf(named, machine);
  const all = waitingIn(checkout, machine).map((proof) => waitingOf(proof, machine));
  if (!given && all[0] && all.length === 1) return all[0];
  const listed = all.map(({ proof, message }) => `\n  ${proof.id}  ${message.split("\n")[0]}`).join("");
  if (given) throw new UserError(`${given} is no proof's id, and no file.${listed && ` These wait:${listed}`}`);
  throw new UserError(
    listed
      ? `Several patches wait. Name one:${listed}`
      : "No proven patch waits. `away-team fix` makes one, and so does `verify` in a scratch.",
  );
}
