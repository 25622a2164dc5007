import { findRepository } from "../core/read";
import { damaged } from "../core/record";
import { VERSION } from "../core/release";
import { changeTo } from "../install/change";
import { withRepository } from "../install/choices";
import { type Installed, installsAt } from "../install/manifest";
import { changesDisk } from "../install/plan";
import { waitingProofs } from "../waiting";
import { command, JSON_FLAG } from "./command";
import { SCOPE_FLAG } from "./lifecycle";
import { colors, print, printJson, shortPath, warn, wrapped } from "./terminal";

function statusOf({ site, manifest }: Installed) {
  const change = changeTo(withRepository(manifest.choices, site), site, manifest);
  for (const warning of change.warnings) warn(warning);
  const paths = (keep: (step: (typeof change.steps)[number]) => boolean): string[] =>
    change.steps.filter(keep).map((step) => step.path);
  return {
    scope: site.scope,
    version: manifest.release,
    stale: manifest.release !== VERSION,
    hosts: manifest.choices.targets.map(({ host, home }) => ({ host, folder: home ?? site.root })),
    crews: manifest.choices.crews,
    parked: manifest.choices.parked,
    staleCrews: (change.team?.crews ?? [])
      .filter((crew) => crew["made-with"] && crew["made-with"] !== VERSION)
      .map((crew) => ({ name: crew.name, version: crew["made-with"] })),
    executable: change.executable === "keep" ? "current" : "outdated",
    edited: paths((step) => step.note !== undefined && step.action !== "broken"),
    broken: change.steps.flatMap((step) => (step.action === "broken" ? (step.note ?? []) : [])),
    missing: paths((step) => step.action === "create"),
    outdated: paths((step) => changesDisk(step) && step.action !== "create"),
    mcp: manifest.servers,
    newMcp: change.manifest.servers.filter((name) => !manifest.servers.includes(name)),
  };
}

export const status = command({
  meta: { description: "Show what is installed where, and what differs from it" },
  args: { ...SCOPE_FLAG, ...JSON_FLAG },
  examples: ["away-team status", "away-team status --json"],
  run({ flags, machine }) {
    const installs = installsAt(machine, flags.scope).map(statusOf);
    const checkout = findRepository(machine.cwd);
    const waiting = checkout ? waitingProofs(machine, checkout, (file) => warn(damaged(file).message)).length : 0;
    if (flags.json) return printJson({ version: VERSION, installs, waiting });
    if (waiting > 0)
      print(
        `${waiting === 1 ? "1 patch waits" : `${waiting} patches wait`} here. \`away-team land --list\` shows them.`,
      );
    if (installs.length === 0) return print("Nothing is installed. Run `away-team install`.");
    const short = (path: string): string => shortPath(path, machine);
    for (const install of installs) {
      const rows: [string, string[]][] = [
        ["hosts", install.hosts.map(({ host, folder }) => `${host} in ${short(folder)}`)],
        ["crews", [install.crews.join(", ") || "none"]],
        ["parked", install.parked],
        ["stale", install.staleCrews.map(({ name, version }) => `${name}, made with ${version}`)],
        ["MCP", install.mcp.length > 0 ? [install.mcp.join(", ")] : []],
        ["new MCP", install.newMcp.length > 0 ? [install.newMcp.join(", ")] : []],
        ["edited", install.edited.map(short)],
        ["broken", install.broken],
        ["missing", install.missing.map(short)],
        [
          "outdated",
          [
            ...(install.executable === "outdated" ? ["the hooks' copy of the executable"] : []),
            ...install.outdated.map(short),
          ],
        ],
      ];
      print(
        colors.bold(
          `${install.scope} install, version ${install.version}${install.stale ? ` (this executable is ${VERSION})` : ""}`,
        ),
      );
      for (const [label, values] of rows)
        for (const [at, value] of values.entries())
          print(`  ${(at === 0 ? label : "").padEnd(10)}${wrapped(value, " ".repeat(12)).trimStart()}`);
      if (install.stale || install.executable === "outdated" || install.missing.length + install.outdated.length > 0)
        print("Run `away-team update`.");
    }
  },
});
