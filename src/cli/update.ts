import { changeTo, refuseDowngrade } from "../install/change";
import { installsAt } from "../install/manifest";
import { command } from "./command";
import { withRepository } from "./install";
import { CHANGE_FLAGS, carryOut, hasWork, notInstalled, SCOPE_FLAG } from "./lifecycle";

export const update = command({
  summary: "Write the installed crews again, with today's config and MCP servers",
  flags: {
    ...SCOPE_FLAG,
    check: { type: "boolean", description: "Write nothing, and exit 1 if any file differs" },
    ...CHANGE_FLAGS,
  },
  examples: ["away-team update", "away-team update --scope project --check"],
  async run({ flags, machine }) {
    const installs = installsAt(machine, flags.scope);
    if (installs.length === 0) throw notInstalled(flags.scope);
    const changes = installs.map(({ site, manifest }) => {
      if (!flags.force) refuseDowngrade(manifest);
      return changeTo(withRepository(manifest.choices, site), site, manifest, flags.force);
    });
    const isSound = await carryOut(changes, { ...flags, "dry-run": flags["dry-run"] || flags.check });
    const drifts = changes.some((change) => hasWork(change) || change.steps.some((step) => step.action === "skip"));
    return isSound && !(flags.check && drifts) ? 0 : 1;
  },
});
