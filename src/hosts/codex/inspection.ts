import { join } from "node:path";
import { readJson, readToml } from "../../core/json-file";
import { PROJECT_FOLDER } from "../../core/machine";
import { repositoryOf } from "../../core/repository";
import { type Fields, fieldsOf, textOf } from "../../core/values";
import {
  guardOff,
  guardPartial,
  type Handler,
  type Inspected,
  type Inspection,
  type Installation,
  type Obstacle,
  ourHandlers,
  seesShell,
  snakeDenies,
  snakePayload,
} from "../inspection";
import { eventKey } from "./approvals";
import { turnsHooksOff } from "./policy";
import { bedrockPrefix } from "./provider";

const DEFAULT_TIMEOUT = 600;

const profileOf = (lead: string, home: string): string => join(home, `${lead}.config.toml`);
const hasProfile = (agent: Inspected, place: Installation): boolean => agent.isLead && place.scope === "global";
const commandOf = (handler: Fields, { machine }: Installation): string =>
  String((machine.platform === "win32" && handler.commandWindows) || handler.command);

/** The hash that Codex records when a user approves a handler. The keys must stay in this sorted order. */
function approvalHash(event: string, { handler, matcher }: Handler, place: Installation): string {
  const { async = false, onFailure, timeout = DEFAULT_TIMEOUT, type } = handler;
  const identity = {
    event_name: event,
    hooks: [{ async, command: commandOf(handler, place), onFailure, timeout, type }],
    matcher,
  };
  return `sha256:${Bun.SHA256.hash(JSON.stringify(identity), "hex")}`;
}

function obstaclesTo(agent: Inspected, place: Installation): Obstacle[] {
  const { scope, home, root, folder } = place;
  const configFile = join(home, "config.toml");
  const profileFile = profileOf(agent.lead ?? "", home);
  // In a linked worktree, Codex goes by the main checkout's trust, hooks and approvals.
  const main = repositoryOf(root);
  const hooksFile = join(scope === "global" ? folder : join(main, ".codex"), "hooks.json");
  const config = readToml(configFile);
  const profile = scope === "global" ? readToml(profileFile) : {};
  const approvals = { ...fieldsOf(fieldsOf(config.hooks).state), ...fieldsOf(fieldsOf(profile.hooks).state) };
  const isApproved = (file: string, hooks: Fields, event: string): boolean => {
    const key = eventKey(event);
    const handlers = ourHandlers(hooks, event);
    return (
      handlers.length > 0 &&
      handlers.every((each) => {
        const state = fieldsOf(approvals[`${file}:${key}:${each.position.join(":")}`]);
        return state.enabled !== false && state.trusted_hash === approvalHash(key, each, place);
      })
    );
  };
  const projects = fieldsOf(config.projects);
  const isTrusted = fieldsOf(projects[root] ?? projects[main]).trust_level === "trusted";
  const switchedOff = [configFile, ...(isTrusted ? [join(root, ".codex", "config.toml")] : [])].find((file) =>
    turnsHooksOff(readToml(file)),
  );
  if (switchedOff) return [guardOff(`${switchedOff} turns the hooks feature off`, "Remove that setting.")];
  if (scope === "project" && !isTrusted)
    return [guardOff("Codex does not trust this project", "Start codex here, and trust it.")];
  const hooks = readJson(hooksFile);
  const fix = `Start \`codex${scope === "global" && agent.lead ? ` -p ${agent.lead}` : ""}\`, and approve the hooks when it asks, or in /hooks.`;
  const inProfile = isApproved(profileFile, profile, "PreToolUse");
  const inShared = isApproved(hooksFile, hooks, "PreToolUse");
  if (!inProfile && (hasProfile(agent, place) || !inShared)) return [guardOff("Codex has not approved the hook", fix)];
  if (!inShared) return [guardPartial("Codex has approved only the lead's own hook", fix)];
  // A lead that starts as a skill is known only from its prompt.
  if (agent.isLead && scope === "project" && !isApproved(hooksFile, hooks, "UserPromptSubmit"))
    return [guardOff("Codex has not approved the hook that sees a lead start", fix)];
  const hasContracts = ["SubagentStart", "SubagentStop"].every((event) => isApproved(hooksFile, hooks, event));
  return hasContracts
    ? modelObstacles(agent, place)
    : [guardPartial("Codex has not approved the hooks that check reports", fix)];
}

function modelObstacles(agent: Inspected, place: Installation): Obstacle[] {
  const file = codexInspection.agentFile(agent, place);
  const prefix = bedrockPrefix(place.home);
  const model = prefix && file.endsWith(".toml") ? textOf(readToml(file).model) : undefined;
  if (!model?.startsWith("gpt-")) return [];
  const fix =
    place.scope === "global"
      ? "Run `away-team update`."
      : `Set \`models\` in ${PROJECT_FOLDER}/config.yaml, and run \`away-team update\`.`;
  return [guardPartial(`Bedrock knows ${model} only as ${prefix}${model}`, fix)];
}

export const codexInspection: Inspection = {
  agentFolders: ({ root, home }) => [join(root, ".codex", "agents"), join(home, "agents")],
  agentGlob: "**/*.toml",
  agentFile(agent, place) {
    if (hasProfile(agent, place)) return profileOf(agent.name, place.home);
    return agent.isLead
      ? join(place.folder, "skills", agent.name, "SKILL.md")
      : join(place.folder, "agents", `${agent.name}.toml`);
  },
  hooks: (agent, place, open) =>
    ourHandlers(
      open(hasProfile(agent, place) ? profileOf(agent.name, place.home) : join(place.folder, "hooks.json")),
      "PreToolUse",
    )
      .filter(seesShell)
      .map(({ handler }) => [
        ...(place.machine.platform === "win32" ? ["cmd", "/c"] : [place.machine.env.SHELL || "sh", "-c"]),
        commandOf(handler, place),
      ]),
  payload: ({ name, isLead }, command, cwd) =>
    snakePayload(isLead ? {} : { agent_type: name, agent_id: name }, command, cwd),
  environment: () => ({}),
  denies: snakeDenies,
  obstaclesTo,
};
