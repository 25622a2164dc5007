import { dirname, join } from "node:path";
import { readJson } from "../../core/json-file";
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
import { stateFile } from "./state";

const MANAGED: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode/managed-settings.json",
  win32: "C:\\Program Files\\ClaudeCode\\managed-settings.json",
};

function isTrusted({ machine, home, root }: Installation): boolean {
  const projects = fieldsOf(readJson(stateFile(machine, home)).projects);
  const accepted = (folder: string): boolean =>
    fieldsOf(projects[folder] ?? projects[folder.replaceAll("\\", "/")]).hasTrustDialogAccepted === true ||
    (dirname(folder) !== folder && accepted(dirname(folder)));
  return accepted(root);
}

function obstacles(place: Installation): Obstacle[] {
  const managed = MANAGED[place.machine.platform] ?? "/etc/claude-code/managed-settings.json";
  const project = ["settings.local.json", "settings.json"].map((name) => join(place.root, ".claude", name));
  const found = hooksDisabledBy([managed, ...project, join(place.home, "settings.json")], readJson);
  if (readJson(managed).allowManagedHooksOnly === true)
    found.push({
      state: "off",
      problem: `${managed} allows managed hooks only`,
      fix: "Ask whoever manages this machine.",
    });
  if (place.scope === "project" && !isTrusted(place))
    found.push({
      state: "advisory",
      problem: "this folder is not trusted, so its hooks run only under `claude -p`",
      fix: "Start claude here, and accept the trust dialog.",
    });
  return found;
}

export const claudeInspection: Inspection = {
  agentFolders: ({ root, home }) => [join(root, ".claude", "agents"), join(home, "agents")],
  agentFile: ({ name }, { folder }) => join(folder, "agents", `${name}.md`),
  hooks: (agent, place, open) =>
    [claudeInspection.agentFile(agent, place), join(place.folder, "settings.json")]
      .flatMap((file) => ourHandlers(open(file), "PreToolUse"))
      .filter(seesShell)
      .map(({ handler: { command, args } }) => (args ? [command, ...listOf(args)] : ["sh", "-c", command]).map(String)),
  payload: ({ name, isLead }, command, cwd) =>
    snakePayload({ agent_type: name, ...(!isLead && { agent_id: name }) }, command, cwd),
  environment: ({ root }) => ({ CLAUDE_PROJECT_DIR: root }),
  denies: snakeDenies,
  obstacles,
};
