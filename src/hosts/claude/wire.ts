import type { Tool, Wire } from "../../core/event";
import { fieldsOf, textOf } from "../../core/values";
import { deniedIn, editTool, mcpTool, readSnake, shellTool, writeSnake } from "../snake-wire";
import { settingsFiles } from "./settings";

function readTool(name: string, given: unknown): Tool {
  const input = fieldsOf(given);
  switch (name) {
    case "Bash":
    case "Monitor":
      return shellTool(name, "shell", input.command);
    case "PowerShell":
      return shellTool(name, "powershell", input.command);
    case "Write":
    case "Edit":
    case "MultiEdit":
    case "NotebookEdit":
      return editTool(name, input.file_path ?? input.notebook_path);
    case "Agent":
    case "Task": {
      const agent = textOf(input.subagent_type) ?? "general-purpose";
      return {
        name,
        kind: "delegate",
        agent,
        handOff: textOf(input.prompt) ?? "",
        overridesModel: Boolean(input.model),
      };
    }
    case "SubagentHandback":
      return { name, kind: "handback", report: textOf(input.message) ?? "" };
    case "Workflow":
    case "CronCreate":
    case "EnterWorktree":
    case "ExitWorktree":
      return { name, kind: "escape" };
    default:
      return name.startsWith("mcp__") ? mcpTool(name, input) : { name, kind: "other" };
  }
}

export const claudeWire: Wire = {
  read: (payload) => readSnake(payload, readTool),
  write: writeSnake,
  rewrites: true,
  namesMainAgent: true,
  homeVariable: "CLAUDE_CONFIG_DIR",
  settingsFolders: [".claude"],
  setupFiles: ["settings.json", "settings.local.json", "/.claude.json"],
  deniedCommands: (machine, root) => deniedIn(settingsFiles(machine, root)),
  projectVariable: "CLAUDE_PROJECT_DIR",
};
