import { rmSync } from "node:fs";
import { join } from "node:path";
import { agentsOf, crewNamed, projectCatalog } from "../../catalog/load";
import { projectRoot } from "../../core/read";
import { plural } from "../../core/values";
import { writeAtomic } from "../../core/write";
import { listedCrews } from "../../install/manifest";
import { dropFromTrace, readTrace } from "../../records/trace";
import { archiveFiles } from "../../team/archive";
import { requireInside } from "../../team/files";
import { command, DRY_RUN, YES } from "../command";
import { carryOut } from "../lifecycle";
import { confirm, print, shortPath, wrapped } from "../terminal";
import { withdrawing } from "./switch";

export const remove = command({
  summary: "Take a crew out of the hosts, and archive its files and its trace",
  operands: "NAME",
  flags: { purge: { type: "boolean", description: "Delete its trace for good" }, ...YES, ...DRY_RUN },
  examples: ["away-team crew remove shop", "away-team crew remove shop --purge"],
  async run({ flags, operands: [given = ""], machine }) {
    const root = projectRoot(machine.cwd);
    const catalog = projectCatalog(root);
    const inUse = listedCrews(machine, "crews", "parked");
    if (!catalog.crews.has(given) && inUse.includes(given))
      return (await carryOut(withdrawing(machine, given, false, {}), { ...flags, json: false })) ? 0 : 1;
    const crew = crewNamed(catalog, given);
    const others = [...catalog.crews.values()].filter(
      (each) => each !== crew && (each.custom || inUse.includes(each.name)),
    );
    const shared = agentsOf(catalog, others);
    const agents = agentsOf(catalog, [crew]).filter((agent) => !shared.includes(agent));
    const names = new Set(agents.map((agent) => agent.name));
    const sources = [crew, ...agents].filter(({ custom }) => custom).map(({ file }) => requireInside(root, file));
    const trace = readTrace(machine, root).filter((line) => names.has(line.agent));
    const changes = withdrawing(machine, crew.name, false, {});
    if (changes.length + sources.length + trace.length === 0) return print(`The ${crew.name} crew is not installed.`);

    if (flags.purge && !flags["dry-run"])
      await confirm(
        `Remove the ${crew.name} crew, and delete the trace of ${plural(trace.length, "run")} for good?`,
        flags.yes,
      );
    if (!(await carryOut(changes, { ...flags, yes: flags.yes || flags.purge, json: false }))) return 1;
    if (flags["dry-run"]) return 0;
    const keepsTrace = !flags.purge && trace.length > 0;
    const archive = keepsTrace || sources.length > 0 ? archiveFiles(machine, root, crew.name, sources) : undefined;
    if (archive && keepsTrace)
      writeAtomic(join(archive, "trace.jsonl"), trace.map((line) => `${JSON.stringify(line)}\n`).join(""));
    dropFromTrace(machine, root, names);
    for (const file of sources) rmSync(file);
    print(wrapped(`Removed the ${crew.name} crew.${archive ? ` Its archive is ${shortPath(archive, machine)}` : ""}`));
    return 0;
  },
});
