import { projectCatalog } from "../../catalog/load";
import { plural } from "../../core/values";
import { withdrawing } from "../../install/choices";
import { installsAt, listedCrews } from "../../install/manifest";
import { carryOutRemoval, planRemoval } from "../../team/remove";
import { command, DRY_RUN, YES } from "../command";
import { carryOut, SCOPE_FLAG } from "../lifecycle";
import { confirm, print, printProse, shortPath } from "../terminal";

export const remove = command({
  meta: { description: "Take a crew out of the hosts, and archive its files and its trace" },
  operands: "NAME",
  args: { purge: { type: "boolean", description: "Delete its trace for good" }, ...SCOPE_FLAG, ...YES, ...DRY_RUN },
  examples: ["away-team crew remove shop", "away-team crew remove shop --purge"],
  async run({ flags, operands: [given = ""], machine, root }) {
    const catalog = projectCatalog(root);
    const inUse = listedCrews(machine, "crews", "parked");
    if (!catalog.crews.has(given) && inUse.includes(given))
      return (await carryOut(withdrawing(machine, given, false, flags), { ...flags, json: false })) ? 0 : 1;
    const removal = planRemoval(machine, catalog, given);
    const { crew, sources, trace } = removal;
    const changes = withdrawing(machine, crew.name, false, flags);
    const keeper = installsAt(machine).find(
      ({ site, manifest: { choices } }) =>
        [...choices.crews, ...choices.parked].includes(crew.name) && site.scope !== changes[0]?.site.scope,
    );
    if (keeper) {
      if (!(await carryOut(changes, { ...flags, json: false }))) return 1;
      return print(`The ${keeper.site.scope} install has the ${crew.name} crew, so its files and its trace stay.`);
    }
    if (changes.length + sources.length + trace.length === 0) return print(`The ${crew.name} crew is not installed.`);

    if (flags.purge && !flags["dry-run"])
      await confirm(
        `Remove the ${crew.name} crew, and delete the trace of ${plural(trace.length, "run")} for good?`,
        flags.yes,
      );
    if (!(await carryOut(changes, { ...flags, yes: flags.yes || flags.purge, json: false }))) return 1;
    if (flags["dry-run"]) return 0;
    const archive = carryOutRemoval(machine, removal, flags.purge);
    printProse(`Removed the ${crew.name} crew.${archive ? ` Its archive is ${shortPath(archive, machine)}` : ""}`);
    return 0;
  },
});
