import { UserError } from "../core/errors";
import { installedExecutable } from "../core/machine";
import { redact } from "../core/redact";
import { plural } from "../core/values";
import { SCOPES, type Scope } from "../hosts/host";
import { applyChange } from "../install/apply";
import type { Change } from "../install/change";
import { changesDisk, type FileStep } from "../install/plan";
import { refuseReadOnly } from "../install/read-only";
import { DRY_RUN, JSON_FLAG, YES } from "./command";
import { diffText } from "./diff";
import { colors, confirm, fail, isInteractive, print, printJson, shortPath, warn } from "./terminal";

export const SCOPE_FLAG = {
  scope: { type: "enum", options: SCOPES, valueHint: "SCOPE", description: "Only this install" },
} as const;

export const CHANGE_FLAGS = {
  ...YES,
  ...DRY_RUN,
  force: { type: "boolean", description: "Replace edited files, after backing them up; allow a downgrade" },
  ...JSON_FLAG,
} as const;

export const notInstalled = (scope?: Scope): UserError =>
  new UserError(`Nothing is installed${scope ? ` at ${scope} scope` : ""}. Run \`away-team install\`.`);

const stepJson = ({ path, action, note }: FileStep): object => ({ path, action, note: note ?? null });

export const hasWork = (change: Change): boolean => change.executable !== "keep" || change.steps.some(changesDisk);

/** What `--force` would do to an edited file. A shared file may hold other tools' tokens, so it is redacted. */
function diffOf(step: FileStep): string {
  const [yours = "", ours = ""] = [step.after, step.wanted].map((text) =>
    redact((text ?? "").replaceAll("\r\n", "\n")),
  );
  return diffText(["away-team's", ours], ["yours", yours]);
}

const COLOURS = {
  create: "green",
  update: "cyan",
  remove: "red",
  keep: "dim",
  skip: "yellow",
  leave: "yellow",
  broken: "red",
} as const;

function showChange(change: Change): void {
  const { machine, scope } = change.site;
  const line = (action: FileStep["action"], path: string, note?: string): string =>
    `  ${colors[COLOURS[action]](action.padEnd(6))}  ${shortPath(path, machine)}${note ? ` (${note})` : ""}`;
  const shown = change.steps.filter((step) => step.action !== "keep");
  const kept = change.steps.filter((step) => step.action === "keep" && step.after !== undefined).length;
  if (shown.length === 0 && !hasWork(change)) return print(`The ${scope} install is up to date.`);
  print(colors.bold(`Plan for the ${scope} install`));
  if (change.executable === "remove") print(line("remove", installedExecutable(machine)));
  else if (change.executable !== "keep") print(line(change.old ? "update" : "create", installedExecutable(machine)));
  for (const step of shown)
    print(
      line(step.action, step.path, step.action === "broken" ? undefined : step.note),
      ...(step.wanted === undefined ? [] : [diffOf(step)]),
    );
  if (kept > 0) print(colors.dim(`  ${plural(kept, "file")} unchanged`));
  if (shown.some((step) => step.wanted !== undefined))
    print("Your versions are kept. --force replaces them, after a backup.");
}

interface Manner {
  yes: boolean;
  "dry-run": boolean;
  json: boolean;
}

/** Shows changes, asks if there is someone to ask, and applies them. False if a file could not be brought in line. */
export async function carryOut(changes: Change[], manner: Manner): Promise<boolean> {
  for (const change of changes) {
    for (const warning of change.warnings) warn(warning);
    if (!manner.json) showChange(change);
  }
  const broken = changes.flatMap((change) => change.steps.filter((step) => step.action === "broken"));
  for (const step of broken) fail(`${step.note}. Mend it, and run this again.`);
  // Agents with no hooks beside them would look guarded when they are not, so an install stops here. A removal goes on.
  const applies = !manner["dry-run"] && (broken.length === 0 || changes.every((change) => !change.team));
  if (applies) changes.forEach(refuseReadOnly);
  const asks = !manner.yes && !manner.json && isInteractive();
  if (applies && asks && changes.some(hasWork)) await confirm("Apply this plan?", false, true);
  const backups: string[] = [];
  if (applies) for (const change of changes) backups.push(...(await applyChange(change)));
  if (manner.json)
    printJson({
      applied: applies,
      backups,
      installs: changes.map(({ site, steps, executable }) => ({
        scope: site.scope,
        executable,
        steps: steps.map(stepJson),
      })),
    });
  else if (!applies) print("Nothing was written.");
  else for (const backup of backups) print(`Backed up as ${backup}`);
  return broken.length === 0;
}
