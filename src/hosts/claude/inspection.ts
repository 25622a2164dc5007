import { join } from "node:path";
import { readJson } from "../../core/json-file";
import { findProgram } from "../../core/process";
import { parentsOf } from "../../core/read";
import { fieldsOf, listOf } from "../../core/values";
import {
  guardOff,
  guardPartial,
  hooksDisabledBy,
  type Inspection,
  type Installation,
  type Obstacle,
  ourHandlers,
  seesShell,
  snakeDenies,
  snakePayload,
} from "../inspection";
import { managedFiles, settingsFiles } from "./settings";
import { stateFile } from "./state";

/** Started in a subfolder, Claude Code finds a repository's agents, but not its settings. */
const readsSharedHooks = ({ scope, start, root }: Installation): boolean => scope === "global" || start === root;

function isTrusted({ machine, home, start }: Installation): boolean {
  const projects = fieldsOf(readJson(stateFile(machine, home)).projects);
  const isAccepted = (folder: string): boolean =>
    fieldsOf(projects[folder] ?? projects[folder.replaceAll("\\", "/")]).hasTrustDialogAccepted === true;
  return [start, ...parentsOf(start)].some(isAccepted);
}

function obstacles(place: Installation): Obstacle[] {
  // An administrator's `false` outranks the user's `true`. Their `true` is told of as a policy.
  const isManaged = managedFiles(place.machine).some((file) => "disableAllHooks" in readJson(file));
  const found = isManaged ? [] : hooksDisabledBy(settingsFiles(place.machine, place.start, place.home), readJson);
  if (place.scope === "global" || isTrusted(place)) return found;
  const fix = "Start claude here, and accept the trust dialog.";
  const untrusted = readsSharedHooks(place)
    ? guardPartial("this folder is not trusted, so its hooks run only under `claude -p`", fix)
    : guardOff("this folder is not trusted, so below the root no hook runs", fix);
  return [...found, untrusted];
}

const shellOf = ({ machine }: Installation): string[] =>
  machine.platform === "win32" && !findProgram("sh", machine) ? ["powershell", "-NoProfile", "-Command"] : ["sh", "-c"];

export const claudeInspection: Inspection = {
  agentFolders: ({ root, home }) => [join(root, ".claude", "agents"), join(home, "agents")],
  agentGlob: "**/*.md",
  agentFile: ({ name }, { folder }) => join(folder, "agents", `${name}.md`),
  hooks: (agent, place, open) =>
    [
      claudeInspection.agentFile(agent, place),
      ...(readsSharedHooks(place) ? [join(place.folder, "settings.json")] : []),
    ]
      .flatMap((file) => ourHandlers(open(file), "PreToolUse"))
      .filter(seesShell)
      .map(({ handler: { command, args } }) =>
        (args ? [command, ...listOf(args)] : [...shellOf(place), command]).map(String),
      ),
  payload: ({ name, isLead }, command, cwd) =>
    snakePayload({ agent_type: name, ...(!isLead && { agent_id: name }) }, command, cwd),
  environment: ({ start }) => ({ CLAUDE_PROJECT_DIR: start }),
  denies: snakeDenies,
  obstacles,
};
