import { join } from "node:path";
import type { Happening, HookEvent, HookVerdict, Tool, Wire } from "../../core/event";
import { type Fields, fieldsOf, parseLine, textOf } from "../../core/values";
import { deniedIn, editTool, readSnake, shellTool, writeSnake } from "../snake-wire";

/**
 * An MCP tool is `server-tool`, and both halves may hold hyphens. A last part in snake or camel case is the whole tool;
 * otherwise all but the first part is kept, which at worst adds some of the server's words.
 */
function toolOfServer(name: string): string {
  const last = name.slice(name.lastIndexOf("-") + 1);
  const rest = name.slice(name.indexOf("-") + 1);
  return /_|[a-z][A-Z]/.test(last) && !/_|[a-z][A-Z]/.test(rest.slice(0, -last.length)) ? last : rest;
}

/** Older versions send the arguments as a JSON string. */
const argumentsOf = (given: unknown): Fields =>
  typeof given === "string" ? (parseLine(given) ?? {}) : fieldsOf(given);

function readTool(name: string, given: unknown): Tool {
  const input = argumentsOf(given);
  switch (name.toLowerCase()) {
    case "bash":
      return shellTool(name, "shell", input.command);
    case "powershell":
      return shellTool(name, "powershell", input.command);
    case "write_bash":
      return shellTool(name, "shell", input.input);
    case "write_powershell":
      return shellTool(name, "powershell", input.input);
    case "apply_patch":
      return { name, kind: "patch", patch: textOf(input.input ?? input.patch ?? given) ?? "" };
    case "create":
    case "write":
    case "edit":
    case "str_replace_editor":
      if (input.command === "view") return { name, kind: "other" };
      return typeof given === "string" && !input.path
        ? { name, kind: "patch", patch: given }
        : editTool(name, input.path);
    case "task":
    case "agent": {
      const overridesModel = Boolean(input.model ?? input.reasoning_effort);
      return {
        name,
        kind: "delegate",
        agent: textOf(input.agent_type) ?? "",
        handOff: textOf(input.prompt) ?? "",
        overridesModel,
      };
    }
    case "skill":
      return { name, kind: "skill", skill: textOf(input.skill) ?? "" };
    default:
      return name.includes("-") ? { name, kind: "mcp", tool: toolOfServer(name), input } : { name, kind: "other" };
  }
}

/** Camel-case payloads do not name their event, so it is told from their fields. */
function happening(payload: Fields): Happening {
  if ("toolResult" in payload) return { kind: "returned" };
  if (typeof payload.toolName === "string") return { kind: "tool", tool: readTool(payload.toolName, payload.toolArgs) };
  if ("agentName" in payload)
    return "stopReason" in payload ? { kind: "stop", report: textOf(payload.response) ?? "" } : { kind: "start" };
  if ("stopReason" in payload) return { kind: "turn-end" };
  if ("prompt" in payload) return { kind: "prompt", text: textOf(payload.prompt) ?? "" };
  if ("reason" in payload) return { kind: "session-end" };
  return "source" in payload
    ? { kind: "other" }
    : { kind: "tool", tool: { name: "", kind: "broken", problem: "it names no tool" } };
}

function read(payload: Fields): HookEvent {
  if ("hook_event_name" in payload) return readSnake(payload, readTool);
  return {
    ...happening(payload),
    session: textOf(payload.parentAgentId ?? payload.sessionId),
    cwd: textOf(payload.cwd),
    agent: textOf(payload.agentType),
    agentId: textOf(payload.agentId),
  };
}

function write(verdict: HookVerdict, payload: Fields): Fields {
  // The flat form denies under both casings of the event.
  if (verdict.kind === "deny") return { permissionDecision: "deny", permissionDecisionReason: verdict.reason };
  if ("hook_event_name" in payload || verdict.kind === "block") return writeSnake(verdict, payload);
  if (verdict.kind === "context") return { additionalContext: verdict.text };
  return { modifiedArgs: { ...argumentsOf(payload.toolArgs), ...verdict.changes } };
}

export const REPOSITORY_SETTINGS = [".github/copilot", ".claude"].flatMap((folder) => [
  `${folder}/settings.local.json`,
  `${folder}/settings.json`,
]);

export const copilotWire: Wire = {
  read,
  write,
  rewrites: true,
  homeVariable: "COPILOT_HOME",
  settingsFolders: [".copilot", ".github"],
  setupFiles: ["settings.json", "copilot/settings.json", "copilot/settings.local.json"],
  deniedCommands: ({ env, home }, root) =>
    deniedIn([
      join(env.COPILOT_HOME || join(home, ".copilot"), "settings.json"),
      ...REPOSITORY_SETTINGS.map((name) => join(root, name)),
    ]),
  projectVariable: "COPILOT_PROJECT_DIR",
  // Copilot also runs the hooks in a repository's Claude settings. Only its payloads carry a timestamp.
  hasSent: (payload) => "timestamp" in payload && !("tool_use_id" in payload),
};
