import { dirname, join } from "node:path";
import { readJson } from "../../core/json-file";
import { findProgram } from "../../core/process";
import { fieldsOf, listOf } from "../../core/values";
import {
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

function isTrusted({ machine, home, root }: Installation): boolean {
  const projects = fieldsOf(readJson(stateFile(machine, home)).projects);
  const accepted = (folder: string): boolean =>
    fieldsOf(projects[folder] ?? projects[folder.replaceAll("\\", "/")]).hasTrustDialogAccepted === true ||
    (dirname(folder) !== folder && accepted(dirname(folder)));
  return accepted(root);
}

function obstacles(place: Installation): Obstacle[] {
  // An administrator's `false` outranks the user's `true`. Their `true` is told of as a policy.
  const isManaged = managedFiles(place.machine).some((file) => "disableAllHooks" in readJson(file));
  const found = isManaged ? [] : hooksDisabledBy(settingsFiles(place.machine, place.root, place.home), readJson);
  if (place.scope === "project" && !isTrusted(place))
    found.push({
      state: "advisory",
      problem: "this folder is not trusted, so its hooks run only under `claude -p`",
      fix: "Start claude here, and accept the trust dialog.",
    });
  return found;
}

const shellOf = ({ machine }: Installation): string[] =>
  machine.platform === "win32" && !findProgram("sh", machine) ? ["powershell", "-NoProfile", "-Command"] : ["sh", "-c"];

export const claudeInspection: Inspection = {
  agentFolders: ({ root, home }) => [join(root, ".claude", "agents"), join(home, "agents")],
  agentFile: ({ name }, { folder }) => join(folder, "agents", `${name}.md`),
  hooks: (agent, place, open) =>
    [claudeInspection.agentFile(agent, place), join(place.folder, "settings.json")]
      .flatMap((file) => ourHandlers(open(file), "PreToolUse"))
      .filter(seesShell)
      .map(({ handler: { command, args } }) =>
        (args ? [command, ...listOf(args)] : [...shellOf(place), command]).map(String),
      ),
  payload: ({ name, isLead }, command, cwd) =>
    snakePayload({ agent_type: name, ...(!isLead && { agent_id: name }) }, command, cwd),
  environment: ({ root }) => ({ CLAUDE_PROJECT_DIR: root }),
  denies: snakeDenies,
  obstacles,
};
