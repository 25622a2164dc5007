import { statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import {
  builtInCatalog,
  type Catalog,
  layer,
  parseMarkdown,
  readSources,
  type SourceFile,
  type Sources,
} from "../catalog/load";
import { checkPrompts } from "../catalog/prompt";
import { agentSchema, crewSchema } from "../catalog/schema";
import { installedName } from "../config/schema";
import { UserError } from "../core/errors";
import { requireInside } from "../core/inside";
import { readJson } from "../core/json-file";
import { PROJECT_FOLDER } from "../core/machine";
import { redactCounting } from "../core/redact";
import { VERSION } from "../core/release";
import { oneLine } from "../core/values";
import { parseYaml } from "../core/yaml-file";
import { archiveFolder } from "../memory/notebook";
import { memoryFolder, NOTE_KINDS, type Note, ownersIn, readNotes, TEAM } from "../memory/notes";
import { agentPath, crewPath } from "./draft";

export const MAX_SNAPSHOT_BYTES = 20_000_000;
const FORMAT = "away-team-snapshot";

const sourceList = v.pipe(
  v.array(
    v.object({
      name: v.string(),
      text: v.pipe(v.string(), v.maxLength(100_000, "is over the limit of 100,000 characters")),
    }),
  ),
  v.maxLength(200, "holds more than 200 files"),
);
const noteList = v.array(
  v.object({
    owner: v.union([v.literal(TEAM), installedName], "must be team or an agent's name"),
    kind: v.picklist(NOTE_KINDS),
    text: v.pipe(v.string(), v.transform(oneLine), v.nonEmpty("must not be empty")),
  }),
);
const snapshotSchema = v.object({
  format: v.literal(FORMAT, "this is not an away-team snapshot"),
  version: v.literal(1, "only format version 1 is known; a newer away-team may read this"),
  release: v.string(),
  crews: sourceList,
  agents: sourceList,
  notes: noteList,
  archivedNotes: noteList,
});

export type Snapshot = v.InferOutput<typeof snapshotSchema>;

const agentNameOf = (source: SourceFile): string => parseMarkdown(source, agentSchema).value.name;
const crewNameOf = ({ file, text }: SourceFile): string => parseYaml(text, file, crewSchema).value.name;

export function takeSnapshot(root: string): { snapshot: Snapshot; secrets: number } {
  let secrets = 0;
  const clean = (given: string): string => {
    const { text, count } = redactCounting(given);
    secrets += count;
    return text;
  };
  const sources = readSources(join(root, PROJECT_FOLDER));
  const entries = (files: SourceFile[], nameOf: typeof agentNameOf): Snapshot["agents"] =>
    files.map((source) => ({
      name: nameOf({ ...source, file: requireInside(root, source.file) }),
      text: clean(source.text),
    }));
  const notesIn = (folder: string): Note[] =>
    ownersIn(requireInside(root, folder)).flatMap((owner) =>
      // A secret in a block of code is known by its line, so it must go before the note becomes one line.
      readNotes(folder, owner, clean).map((note) => ({ ...note, owner: owner.toLowerCase() })),
    );
  const snapshot: Snapshot = {
    format: FORMAT,
    version: 1,
    release: VERSION,
    crews: entries(sources.crews, crewNameOf),
    agents: entries(sources.agents, agentNameOf),
    notes: notesIn(memoryFolder(root)),
    archivedNotes: notesIn(archiveFolder(root)),
  };
  // What could not be imported must not look like a backup.
  return { snapshot: checked(snapshot, PROJECT_FOLDER), secrets };
}

function checked(given: unknown, origin: string): Snapshot {
  const { success, output, issues } = v.safeParse(snapshotSchema, given);
  if (success) return output;
  const [issue] = issues;
  const path = v.getDotPath(issue);
  const problem = path === "format" ? "this is not an away-team snapshot" : `${path}: ${issue.message}`;
  throw new UserError(`${origin}: ${problem}.`);
}

export function readSnapshot(file: string): Snapshot {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new UserError(`There is no file ${file}.`);
  if (stat.size > MAX_SNAPSHOT_BYTES)
    throw new UserError(`${file} is over the limit of ${MAX_SNAPSHOT_BYTES / 1e6} MB.`);
  return checked(readJson(file), file);
}

export interface Arrival extends SourceFile {
  name: string;
  action: "create" | "replace" | "keep";
}

/** Where a snapshot's crews and agents would go, and the catalog that would result. A path comes only from a validated name. */
export function planImport(
  root: string,
  snapshot: Snapshot,
  origin: string,
): Record<keyof Sources, Arrival[]> & { catalog: Catalog } {
  const present = readSources(join(root, PROJECT_FOLDER));
  const merge = (
    kind: keyof Sources,
    nameOf: typeof agentNameOf,
    pathOf: typeof agentPath,
  ): [Arrival[], SourceFile[]] => {
    const others = new Map(present[kind].map((source) => [nameOf(source), source]));
    const labelled = snapshot[kind].map(({ text }, at) => ({ file: `${origin} ${kind}[${at}]`, text }));
    const arrivals = labelled.map((source, at): Arrival => {
      const name = nameOf(source);
      if (name !== snapshot[kind][at]?.name)
        throw new UserError(`${source.file}: its name must be ${name}, as its text says.`);
      const old = others.get(name);
      others.delete(name);
      const file = requireInside(root, old?.file ?? pathOf(root, name));
      if ([...others.values()].some((other) => other.file === file))
        throw new UserError(`${file} is there already, and defines another name.`);
      const isSame = old?.text.replaceAll("\r\n", "\n") === source.text.replaceAll("\r\n", "\n");
      const update = isSame ? "keep" : "replace";
      return { name, file, text: source.text, action: old ? update : "create" };
    });
    return [arrivals, [...others.values(), ...labelled]];
  };
  const [[agents, allAgents], [crews, allCrews]] = [
    merge("agents", agentNameOf, agentPath),
    merge("crews", crewNameOf, crewPath),
  ];
  return { agents, crews, catalog: checkPrompts(layer(builtInCatalog(), { agents: allAgents, crews: allCrews })) };
}
