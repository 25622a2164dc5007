import { UserError } from "../core/errors";
import { releaseFolder, VERSION } from "../core/release";
import { changeTo, refuseDowngrade } from "../install/change";
import { withRepository } from "../install/choices";
import { installsAt } from "../install/manifest";
import { command, type Invocation } from "./command";
import { CHANGE_FLAGS, carryOut, hasWork, notInstalled, SCOPE_FLAG } from "./lifecycle";
import { print, printJson } from "./terminal";

const FLAGS = {
  ...SCOPE_FLAG,
  check: { type: "boolean", description: "Write nothing, and exit 1 if any file differs" },
  self: {
    type: "boolean",
    excludes: ["check", "scope"],
    description: "Replace this executable with a release's, then update the global install",
  },
  from: {
    type: "string",
    needs: "self",
    valueHint: "SOURCE",
    description: "With --self: the URL or the folder of the release",
  },
  version: {
    type: "string",
    needs: "self",
    valueHint: "VERSION",
    description: "With --self: this version, not the latest",
  },
  ...CHANGE_FLAGS,
} as const;

async function updateSelf({ flags, machine }: Invocation<typeof FLAGS>): Promise<number> {
  const { replaceSelf, upgradeAdviceFor } = await import("../release/self-update");
  if (!Bun.isStandaloneExecutable) throw new UserError("Only the compiled executable can replace itself.");
  const advice = upgradeAdviceFor(process.execPath);
  if (advice) throw new UserError(`A package manager owns this executable. ${advice}, then \`away-team update\`.`);
  const version = flags.version?.replace(/^v/i, "");
  const from = flags.from ?? (machine.env.AWAY_TEAM_FROM || releaseFolder(version));
  if (!from) throw new UserError("This build knows no release address. Name one with --from URL or --from FOLDER.");
  const found = await replaceSelf(machine, { from, version, force: flags.force, dryRun: flags["dry-run"] });
  const isReplaced = found !== undefined && !flags["dry-run"];
  if (flags.json) printJson({ replaced: isReplaced, version: found ?? VERSION });
  else
    print(
      found
        ? `${isReplaced ? "Replaced" : "Would replace"} ${VERSION} with ${found}.`
        : `This is that release already (${VERSION}).`,
    );
  if (!isReplaced || installsAt(machine, "global").length === 0) return 0;
  const argv = [process.execPath, "update", "--scope", "global", "--yes", ...(flags.force ? ["--force"] : [])];
  return Bun.spawn(argv, { stdio: ["ignore", flags.json ? "ignore" : "inherit", "inherit"] }).exited;
}

export const update = command({
  meta: { description: "Write the installed crews again, with today's config and MCP servers" },
  args: FLAGS,
  examples: [
    "away-team update",
    "away-team update --scope project --check",
    "away-team update --self --from ./release",
  ],
  async run(invocation) {
    const { flags, machine } = invocation;
    if (flags.self) return updateSelf(invocation);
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
