import { rmSync } from "node:fs";
import { join } from "node:path";
import { agentsOf, type Catalog, crewNamed } from "../catalog/load";
import type { Crew } from "../catalog/schema";
import { requireInside } from "../core/inside";
import type { Machine } from "../core/machine";
import { projectRoot } from "../core/read";
import { writeAtomic } from "../core/write";
import { listedCrews } from "../install/manifest";
import { dropFromTrace, readTrace, type TraceLine } from "../journal/trace";
import { archiveFiles } from "./archive";

/** What belongs to one crew alone. */
export interface Removal {
  crew: Crew;
  names: Set<string>;
  /** Its files in the repository. */
  sources: string[];
  trace: TraceLine[];
}

export function planRemoval(machine: Machine, catalog: Catalog, given: string): Removal {
  const root = projectRoot(machine.cwd);
  const inUse = listedCrews(machine, "crews", "parked");
  const crew = crewNamed(catalog, given);
  const others = [...catalog.crews.values()].filter(
    (each) => each !== crew && (each.custom || inUse.includes(each.name)),
  );
  const shared = agentsOf(catalog, others);
  const agents = agentsOf(catalog, [crew]).filter((agent) => !shared.includes(agent));
  const names = new Set(agents.map((agent) => agent.name));
  const sources = [crew, ...agents].filter(({ custom }) => custom).map(({ file }) => requireInside(root, file));
  const trace = readTrace(machine, root).filter((line) => names.has(line.agent));
  return { crew, names, sources, trace };
}

/** Returns the folder of the archive, if there was anything to keep. */
export function carryOutRemoval(
  machine: Machine,
  { crew, names, sources, trace }: Removal,
  purges: boolean,
): string | undefined {
  const root = projectRoot(machine.cwd);
  const keepsTrace = !purges && trace.length > 0;
  const archive = keepsTrace || sources.length > 0 ? archiveFiles(machine, root, crew.name, sources) : undefined;
  if (archive && keepsTrace)
    writeAtomic(join(archive, "trace.jsonl"), trace.map((line) => `${JSON.stringify(line)}\n`).join(""));
  dropFromTrace(machine, root, names);
  for (const file of sources) rmSync(file);
  return archive;
}
