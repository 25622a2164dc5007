import * as v from "valibot";
import { messageOf, UserError } from "../core/errors";
import { gitSettings, isCommitted } from "../core/git";
import { HOST_IDS } from "../core/host-ids";
import { jsonText, readJson } from "../core/json-file";
import type { Machine } from "../core/machine";
import { readText } from "../core/read";
import type { Fields } from "../core/values";
import { SCOPES, type Scope } from "../hosts/host";
import { formerHome, pathFromStored, storedPath } from "./places";
import { type Site, siteOf } from "./site";

export const LEVELS = ["lite", "full", "ultra"] as const;

const strings = v.array(v.string());

const choicesSchema = v.object({
  /** `home` is the host's settings folder; a project install has none. */
  targets: v.array(v.object({ host: v.picklist(HOST_IDS), home: v.optional(v.string()) })),
  crews: strings,
  /** Crews that were disabled, and wait to be enabled again. */
  parked: v.optional(strings, []),
  mcp: strings,
  discoverMcp: v.boolean(),
  /** The folders that a global install was run in, whose MCP servers are found again on update. */
  repositories: v.optional(strings, []),
  defaultAgent: v.optional(v.boolean(), false),
  /** Set when the user has agreed that our reading commands, and edits in a scratch, need no approval. */
  preApprove: v.optional(v.boolean()),
  /** Set when the companion plugins were asked for. */
  level: v.optional(v.picklist(LEVELS)),
});

const replaced = v.optional(v.unknown());
const entrySchema = v.variant("kind", [
  v.object({ kind: v.literal("item"), at: strings, value: v.unknown(), mark: v.optional(v.string()) }),
  v.object({ kind: v.literal("key"), at: strings, value: v.unknown(), replaced }),
  v.object({ kind: v.literal("line"), value: v.string() }),
]);

const manifestSchema = v.object({
  /** Version 2 is a global manifest whose paths are relative to the home folder. */
  version: v.picklist([1, 2]),
  release: v.pipe(v.string(), v.regex(/^\d+\.\d+\.\d+/)),
  choices: choicesSchema,
  /** The MCP servers that were found. */
  servers: strings,
  /** The hash of each file as we wrote it. While a change is under way there are two: the old and the new. */
  files: v.record(v.string(), strings),
  shared: v.record(
    v.string(),
    v.object({ entries: v.array(entrySchema), containers: v.array(strings), created: v.boolean() }),
  ),
  /** Folders that were made for us. */
  folders: v.optional(strings, []),
  /** The build of the installed executable. */
  build: v.optional(v.string()),
});

export type Choices = v.InferOutput<typeof choicesSchema>;
export type Target = Choices["targets"][number];
export type Manifest = v.InferOutput<typeof manifestSchema>;

export const NO_CHOICES: Choices = {
  targets: [],
  crews: [],
  parked: [],
  mcp: [],
  discoverMcp: true,
  repositories: [],
  defaultAgent: false,
};

const mapKeys = <T>(record: Record<string, T>, map: (key: string) => string): Record<string, T> =>
  Object.fromEntries(
    Object.entries(record)
      .map(([key, value]) => [map(key), value] as const)
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );

const REMEDY = "Restore it, or delete it and install again.";

function parseStored(file: string): Fields {
  try {
    return readJson(file);
  } catch (error) {
    throw new UserError(`${messageOf(error)}. ${REMEDY}`);
  }
}

/** A global manifest with each of its paths in another form. */
function withPaths(manifest: Manifest, form: (path: string) => string): Manifest {
  const { choices, files, shared, folders } = manifest;
  const targets = choices.targets.map(({ host, home }) => (home ? { host, home: form(home) } : { host }));
  return {
    ...manifest,
    choices: { ...choices, targets, repositories: choices.repositories.map(form) },
    files: mapKeys(files, form),
    shared: mapKeys(shared, form),
    folders: folders.map(form),
  };
}

function inThisHome(manifest: Manifest, machine: Machine): Manifest {
  const former = manifest.version === 1 ? formerHome(machine, Object.keys(manifest.files)) : undefined;
  const relative = former ? withPaths(manifest, (path) => storedPath({ ...machine, home: former }, path)) : manifest;
  return withPaths(relative, (path) => pathFromStored(machine, path));
}

/** In memory every path is absolute. */
export function readManifest(site: Site): Manifest | undefined {
  const file = site.manifestFile;
  if (readText(file) === undefined) return undefined;
  const stored = parseStored(file);
  if (typeof stored.version === "number" && stored.version > 2)
    throw new UserError(`${file} was written by a newer away-team. Upgrade this one.`);
  const result = v.safeParse(manifestSchema, stored);
  if (!result.success)
    throw new UserError(`${file}: ${v.getDotPath(result.issues[0]) ?? "the file"} is not valid. ${REMEDY}`);
  const manifest = site.scope === "global" ? inThisHome(result.output, site.machine) : result.output;
  const { files, shared, choices, folders } = manifest;
  return {
    ...manifest,
    files: mapKeys(files, (path) => site.absolute(path, "own", choices)),
    shared: mapKeys(shared, (path) => site.absolute(path, "shared", choices)),
    folders: site.scope === "global" ? folders : [],
  };
}

export const manifestText = (manifest: Manifest, site: Site): string =>
  jsonText({ ...withPaths(manifest, site.stored), version: site.scope === "global" ? 2 : 1 });

export interface Installed {
  site: Site;
  manifest: Manifest;
}

/** The installs that apply in this folder: the user's own, then the repository's. */
export function installsAt(machine: Machine, only?: Scope): Installed[] {
  return SCOPES.filter((scope) => !only || scope === only).flatMap((scope) => {
    const site = siteOf(scope, machine);
    const manifest = readManifest(site);
    return manifest ? [{ site, manifest }] : [];
  });
}

/** Whether this is a team's install, which only a command that names the project scope may take anything out of. */
export const isTeams = ({ site }: Installed): boolean => site.scope === "project" && isCommitted(site.manifestFile);

/** The crews that the installs here list in these ways. */
export const listedCrews = (machine: Machine, ...lists: ("crews" | "parked")[]): string[] =>
  installsAt(machine).flatMap((install) => lists.flatMap((list) => crewsOf(install)[list]));

/** The git setting in which one person parks a team's crews, for one clone. */
export const PARKED_SETTING = "away-team.parked";

/** An install's crews as this user has them. */
export function crewsOf({ site, manifest: { choices } }: Installed): Pick<Choices, "crews" | "parked"> {
  const own = site.scope === "project" ? gitSettings(site.root, PARKED_SETTING) : [];
  const { parked = [], crews = [] } = Object.groupBy(choices.crews, (name) =>
    own.includes(name) ? "parked" : "crews",
  );
  return { crews, parked: [...choices.parked, ...parked] };
}
