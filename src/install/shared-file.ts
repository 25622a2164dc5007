import { findNodeAtLocation, type Node } from "jsonc-parser";
import type { Entry } from "../core/output";
import { fieldsOf, listOf } from "../core/values";
import { JsonDocument } from "./json-edit";
import { isSameButForHome } from "./places";

/** An entry that we added. `replaced` is the JSON value that stood in its place. */
export type RecordedEntry = Entry & { replaced?: unknown };

export interface SharedRecord {
  entries: RecordedEntry[];
  /** The JSON containers that we made, which go again once they are empty. */
  containers: string[][];
  /** Whether the file itself is there only because of us. */
  created: boolean;
}

export interface Reconciled {
  /** Undefined when the file should not exist. */
  text: string | undefined;
  record: SharedRecord;
  /** Whether one of our entries was edited by hand. */
  edited: boolean;
}

const same = (a: unknown, b: unknown): boolean => Bun.deepEquals(a, b);

/** An entry with a mark, or a key, has one slot whatever its value. */
const slotOf = (entry: Entry): string =>
  JSON.stringify(
    entry.kind === "line" ? entry.value : [entry.at, entry.kind === "key" ? "key" : (entry.mark ?? entry.value)],
  );

type JsonEntry = Exclude<Entry, { kind: "line" }>;

const holdsMark = (entry: JsonEntry, value: unknown): boolean =>
  entry.kind === "item" &&
  entry.mark !== undefined &&
  [entry.mark, "away-team"].every((word) => JSON.stringify(value).includes(word));

function locate(document: JsonDocument, entry: JsonEntry): Node | undefined {
  const node = document.find(entry.at);
  if (entry.kind === "key") return node;
  return node?.children?.find(
    (child) => same(document.valueOf(child), entry.value) || holdsMark(entry, document.valueOf(child)),
  );
}

/** One of our entries as it stands in a file. */
interface Found {
  /** Its value, without any hook that the user has added to our group. */
  value: unknown;
  remove(): void;
  replace(value: unknown): void;
}

function find(document: JsonDocument, entry: JsonEntry): Found | undefined {
  const node = locate(document, entry);
  if (!node) return undefined;
  const whole = document.valueOf(node);
  const handlers = findNodeAtLocation(node, ["hooks"])?.children ?? [];
  const ours = handlers.find((handler) => holdsMark(entry, document.valueOf(handler)));
  if (!ours || handlers.length === 1)
    return { value: whole, remove: () => document.remove(node), replace: (value) => document.replace(node, value) };
  return {
    value: { ...fieldsOf(whole), hooks: [document.valueOf(ours)] },
    remove: () => document.remove(ours),
    replace(value) {
      const { matcher, hooks } = fieldsOf(value);
      if (matcher === fieldsOf(whole).matcher) return document.replace(ours, listOf(hooks)[0]);
      // The user's hook keeps the matcher that it has.
      document.remove(ours);
      document.add(entry.at, value);
    },
  };
}

function reconcileJson(
  document: JsonDocument,
  wanted: Entry[],
  old: SharedRecord,
  force: boolean,
): Omit<Reconciled, "text"> {
  const record: SharedRecord = { ...old, entries: [], containers: [...old.containers] };
  let edited = false;
  const isAsWritten = ({ value }: Found, slot: string): boolean =>
    [...old.entries, ...wanted].some(
      (entry) => slotOf(entry) === slot && isSameButForHome(JSON.stringify(entry.value), JSON.stringify(value)),
    ) || old.entries.some((entry) => slotOf(entry) === slot && same(entry.value, value));
  for (const entry of old.entries.toReversed()) {
    const isWanted = wanted.some((each) => slotOf(each) === slotOf(entry));
    const found = entry.kind === "line" || isWanted ? undefined : find(document, entry);
    if (!found) continue;
    const isEdited = !isAsWritten(found, slotOf(entry));
    // An edited hook goes too, since it names an executable that is about to go. An edited setting is the user's now.
    if (isEdited && entry.kind === "key") continue;
    edited ||= isEdited;
    if (entry.replaced === undefined) found.remove();
    else found.replace(entry.replaced);
  }
  for (const entry of wanted) {
    if (entry.kind === "line") continue;
    const before = old.entries.find((each) => slotOf(each) === slotOf(entry));
    const found = find(document, entry);
    if (!found) {
      const container = entry.kind === "key" ? entry.at.slice(0, -1) : entry.at;
      const made = document.ensure(container, entry.kind === "key" ? "object" : "array");
      record.containers.push(...made.filter((path) => !record.containers.some((known) => same(known, path))));
      document.add(container, entry.value, entry.kind === "key" ? entry.at.at(-1) : undefined);
      record.entries.push(entry);
      continue;
    }
    const current = found.value;
    const isUsers = !before && !(entry.kind === "item" && entry.mark);
    if (isUsers && same(current, entry.value)) continue;
    // One of ours that no manifest knew. Who made its containers is not known, so they go if they end up empty.
    if (!before && !isUsers) record.containers.push(...entry.at.map((_key, at) => entry.at.slice(0, at + 1)));
    const isEdited = !isUsers && !same(current, entry.value) && !isAsWritten(found, slotOf(entry));
    edited ||= isEdited;
    if (!same(current, entry.value) && (force || !isEdited)) found.replace(entry.value);
    record.entries.push(
      isEdited && !force ? (before ?? entry) : { ...entry, replaced: isUsers ? current : before?.replaced },
    );
  }
  for (const path of record.containers.toSorted((a, b) => b.length - a.length)) {
    const node = document.find(path);
    const isEmpty =
      node?.children?.length === 0 && !document.text.slice(node.offset, node.offset + node.length).includes("/");
    if (node && isEmpty) document.remove(node);
    if (!node || isEmpty) record.containers = record.containers.filter((each) => each !== path);
  }
  return { record, edited };
}

/** A file that lacks its last line break gets ours in front, so that taking the line out restores it. */
function reconcileLines(original: string, wanted: Entry[], old: SharedRecord): string {
  const eol = original.includes("\r\n") ? "\r\n" : "\n";
  const lines = (entries: Entry[]): string[] => entries.flatMap((entry) => (entry.kind === "line" ? entry.value : []));
  let text = original;
  for (const line of lines(old.entries).filter((each) => !lines(wanted).includes(each))) {
    text = text.includes(line + eol) ? text.replace(line + eol, "") : text.replace(eol + line, "");
  }
  for (const line of lines(wanted).filter((each) => !text.includes(each)))
    text += text === "" || text.endsWith("\n") ? line + eol : eol + line;
  return text;
}

/** Brings our entries in a shared file from what was recorded to what is wanted, and touches nothing else. */
export function reconcileShared(
  path: string,
  text: string | undefined,
  wanted: Entry[],
  recorded: SharedRecord | undefined,
  force: boolean,
): Reconciled {
  const old = recorded ?? { entries: [], containers: [], created: text === undefined };
  const document = new JsonDocument(text ?? "", path);
  const isText = [...wanted, ...old.entries].some((entry) => entry.kind === "line");
  if (isText) document.text = reconcileLines(document.text, wanted, old);
  const result = isText
    ? { record: { ...old, entries: wanted }, edited: false }
    : reconcileJson(document, wanted, old, force);
  const isGone = document.text === "" && (old.created || text === undefined);
  return { ...result, text: isGone ? undefined : document.text };
}
