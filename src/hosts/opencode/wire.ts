import { resolve } from "node:path";
import type { HookEvent, HookVerdict, Tool, Wire } from "../../core/event";
import type { Machine } from "../../core/machine";
import { type Fields, fieldsOf, textOf } from "../../core/values";
import { editTool, readSnake, ruleAsPattern, shellTool } from "../snake-wire";
import { configsIn, opencodeHome, projectConfigs } from "./settings";

// Our plugin speaks the shared format, with OpenCode's names for tools, and takes a plainer verdict.

const READING_TOOLS = /^(read|grep|glob|list|lsp|webfetch|websearch|codesearch|question|todowrite|todoread|invalid)$/;

function readTool(name: string, given: unknown): Tool {
  const input = fieldsOf(given);
  switch (name) {
    case "bash":
      return shellTool(name, process.platform === "win32" ? "powershell" : "shell", input.command);
    case "edit":
    case "multiedit":
    case "write":
      return editTool(name, input.filePath);
    case "apply_patch":
      return { name, kind: "patch", patch: textOf(input.patchText) ?? "" };
    case "task":
      // Nothing would check the report of an agent that runs on in the background.
      if (input.background) return { name, kind: "escape" };
      return {
        name,
        kind: "delegate",
        agent: textOf(input.subagent_type) ?? "",
        handOff: textOf(input.prompt) ?? "",
        overridesModel: false,
      };
    case "skill":
      return { name, kind: "skill", skill: textOf(input.name) ?? "" };
    default:
      // Any other is an MCP server's, as SERVER_TOOL, or the user's own, which is judged by its verb too.
      return READING_TOOLS.test(name) ? { name, kind: "other" } : { name, kind: "mcp", tool: name, input };
  }
}

function read(payload: Fields): HookEvent {
  const event = readSnake(payload, readTool);
  const folder = payload.tool_name === "bash" ? textOf(fieldsOf(payload.tool_input).workdir) : undefined;
  return folder ? { ...event, cwd: resolve(event.cwd ?? "", folder) } : event;
}

function write(verdict: HookVerdict): Fields {
  if (verdict.kind === "context") return { context: verdict.text };
  return verdict.kind === "rewrite" ? { changes: verdict.changes } : { [verdict.kind]: verdict.reason };
}

/** The patterns under `permission.bash` that deny. The last rule that fits wins, so a `*` that denies is only the default. */
function deniedCommands(machine: Machine, root: string): RegExp[] {
  const { readableSettings } = require("../../core/json-file") as typeof import("../../core/json-file");
  return [...configsIn(opencodeHome(machine)), ...projectConfigs(root)]
    .flatMap((file) => Object.entries(fieldsOf(fieldsOf(readableSettings(file).permission).bash)))
    .flatMap(([rule, action]) => (action === "deny" && rule !== "*" ? ruleAsPattern(rule) : []));
}

export const opencodeWire: Wire = {
  read,
  write,
  rewrites: true,
  projectVariable: "OPENCODE_PROJECT_DIR",
  homeVariable: "OPENCODE_CONFIG_DIR",
  settingsFolders: [".opencode", ".config/opencode"],
  setupFiles: ["plugins/away-team*", "opencode.json*", "/opencode.json*"],
  deniedCommands,
};
