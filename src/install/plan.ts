import { asUserError } from "../core/errors";
import type { Output, OwnFile, SharedFile } from "../core/output";
import { statOf } from "../core/read";
import { parseLine } from "../core/values";
import { ALL_HOSTS } from "../hosts";
import type { Manifest } from "./manifest";
import { isSameButForHome, namesAnotherHome } from "./places";
import { reconcileShared, type SharedRecord } from "./shared-file";

/**
 * `skip` is a file that is wanted but was edited, or was never ours; `leave` is an edited one that is no longer wanted;
 * `broken` is a file that does not parse, or whose hooks cannot work here, and that we may not replace.
 */
export type FileAction = "create" | "update" | "remove" | "keep" | "skip" | "leave" | "broken";

export interface FileStep {
  path: string;
  action: FileAction;
  /** What is on disk; undefined for no file. */
  before: string | undefined;
  /** What will be there afterwards. */
  after: string | undefined;
  /** For a file that is skipped: what we would have written. */
  wanted?: string | undefined;
  backUp?: boolean;
  note?: string | undefined;
}

export interface Plan extends Pick<Manifest, "files" | "shared"> {
  steps: FileStep[];
}

/** Checkouts and editors change line endings and BOMs, and that is no edit. */
const normalised = (text: string): string =>
  text
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .trimEnd();

/** Splits a file into our part and the TOML tables that its host has added. Those are no hand edit, and an update keeps them. */
function splitHostTables(path: string, text: string): [ours: string, hosts: string] {
  if (!path.endsWith(".toml")) return [text, ""];
  const tables = ALL_HOSTS.flatMap((host) => host.addedTables);
  const isHosts = (section: string): boolean =>
    tables.some((table) => section.startsWith(`[${table}]`) || section.startsWith(`[${table}.`));
  const sections = text.split(/^(?=\[)/m);
  const ours = sections.filter((section) => !isHosts(section));
  const hosts = sections.filter(isHosts);
  return [ours.map((section) => section.trim()).join("\n\n"), hosts.join("")];
}

export const hashOf = (text: string): string => new Bun.CryptoHasher("sha256").update(normalised(text)).digest("hex");

function planOwn(
  path: string,
  file: OwnFile | undefined,
  before: string | undefined,
  written: string[] | undefined,
  force: boolean,
): [FileStep, string[] | undefined] {
  const [ours, hosts] = splitHostTables(path, before ?? "");
  const hash = file && hashOf(splitHostTables(path, file.content)[0]);
  const after = file && (hosts ? `${file.content}\n${hosts}` : file.content);
  const step = (action: FileAction, extra: Partial<FileStep> = {}): FileStep => ({
    path,
    action,
    before,
    after,
    ...extra,
  });
  const record = hash ? [hash] : undefined;
  if (before === undefined) return [step(file ? "create" : "keep"), record];
  if (hashOf(ours) === hash) return [step("keep", { after: before }), record];
  if (written?.includes(hashOf(ours))) return [step(file ? "update" : "remove"), record];
  const wanted = normalised(splitHostTables(path, file?.content ?? "")[0]);
  if (file && isSameButForHome(normalised(ours), wanted)) return [step("update"), record];
  const note = written ? "edited" : "not written by away-team";
  if (force) return [step(file ? "update" : "remove", { backUp: true, note }), record];
  if (file && written && path.endsWith(".json") && !parseLine(normalised(before)))
    return [step("broken", { after: before, note: `${path} is not valid JSON (--force writes it anew)` }), written];
  if (file && namesAnotherHome(ours, wanted)) {
    const problem = `${path} names the executable of another home (--force writes it anew, after a backup)`;
    return [step("broken", { after: before, note: problem }), written];
  }
  return file
    ? [step("skip", { after: before, wanted: after, note }), written]
    : [step("leave", { after: before, note }), undefined];
}

function actionBetween(before: string | undefined, after: string | undefined): FileStep["action"] {
  if (before === undefined) return "create";
  return after === undefined ? "remove" : "update";
}

function planShared(
  path: string,
  file: SharedFile | undefined,
  before: string | undefined,
  old: SharedRecord | undefined,
  force: boolean,
): [FileStep, SharedRecord | undefined] {
  try {
    const { text, record, edited } = reconcileShared(path, before, file?.entries ?? [], old, force);
    // We make no links. The user has taken this file into their dotfiles, so it stays, without our entries.
    const isAdopted = text === undefined && before !== undefined && statOf(path)?.isSymbolicLink();
    const empty = path.endsWith(".json") ? "{}\n" : "";
    const after = isAdopted ? empty : text;
    const change = after === before ? "keep" : actionBetween(before, after);
    const step: FileStep = {
      path,
      action: change,
      before,
      after,
      backUp: edited && change !== "keep",
      note: edited ? "edited" : undefined,
    };
    const forced = edited && !force ? reconcileShared(path, before, file?.entries ?? [], old, true).text : after;
    if (forced !== after) Object.assign(step, { action: change === "keep" ? "skip" : change, wanted: forced });
    return [step, record.entries.length > 0 ? record : undefined];
  } catch (error) {
    return [{ path, action: "broken", before, after: before, note: asUserError(error).message }, old];
  }
}

/** Compares what is wanted, what is on disk and what was last written. It changes nothing. */
export function planOf(
  outputs: Output[],
  read: (path: string) => string | undefined,
  old: Pick<Manifest, "files" | "shared">,
  force: boolean,
): Plan {
  const own = new Map(outputs.flatMap((output) => ("content" in output ? [[output.path, output] as const] : [])));
  const shared = new Map(outputs.flatMap((output) => ("entries" in output ? [[output.path, output] as const] : [])));
  const plan: Plan = { steps: [], files: {}, shared: {} };
  for (const path of new Set([...own.keys(), ...Object.keys(old.files)])) {
    const [step, record] = planOwn(path, own.get(path), read(path), old.files[path], force);
    plan.steps.push(step);
    if (record) plan.files[path] = record;
  }
  for (const path of new Set([...shared.keys(), ...Object.keys(old.shared)])) {
    const [step, record] = planShared(path, shared.get(path), read(path), old.shared[path], force);
    plan.steps.push(step);
    if (record) plan.shared[path] = record;
  }
  return plan;
}

export const changesDisk = (step: FileStep): boolean => step.before !== step.after;
