import type { Happening, HookEvent, HookVerdict, Tool } from "../core/event";
import { escapeRegExp } from "../core/quote";
import { type Fields, fieldsOf, listOf, textOf } from "../core/values";

// The hook format that Claude Code introduced. Codex speaks it too, and so does Copilot for Claude's hook files.

export const shellTool = (name: string, kind: "shell" | "powershell", command: unknown): Tool =>
  typeof command === "string" ? { name, kind, command } : { name, kind: "broken", problem: "it has no command" };

export const editTool = (name: string, path: unknown): Tool =>
  typeof path === "string" && path
    ? { name, kind: "edit", path }
    : { name, kind: "broken", problem: "it names no file" };

export function mcpTool(name: string, input: Fields): Tool {
  return { name, kind: "mcp", tool: name.slice(name.lastIndexOf("__") + 2), input };
}

function happening(payload: Fields, readTool: (name: string, input: unknown) => Tool): Happening {
  switch (payload.hook_event_name ?? "PreToolUse") {
    case "PreToolUse": {
      const name = textOf(payload.tool_name);
      return {
        kind: "tool",
        tool: name ? readTool(name, payload.tool_input) : { name: "", kind: "broken", problem: "it names no tool" },
      };
    }
    case "PostToolUse": {
      const response = fieldsOf(payload.tool_response);
      return { kind: "returned", finished: response.status === "completed" ? textOf(response.agentId) : undefined };
    }
    case "SubagentStart":
      return { kind: "start" };
    case "SubagentStop":
      return { kind: "stop", report: textOf(payload.last_assistant_message) ?? "" };
    case "UserPromptSubmit":
      return { kind: "prompt", text: textOf(payload.prompt) ?? "" };
    case "Stop":
      return { kind: "turn-end" };
    case "SessionEnd":
      return { kind: "session-end" };
    default:
      return { kind: "other" };
  }
}

export const readSnake = (payload: Fields, readTool: (name: string, input: unknown) => Tool): HookEvent => ({
  ...happening(payload, readTool),
  session: textOf(payload.parent_agent_id ?? payload.session_id),
  cwd: textOf(payload.cwd),
  agent: textOf(payload.agent_type),
  agentId: textOf(payload.agent_id),
});

/** Nothing may stand beside `hookSpecificOutput`: Codex counts a top-level decision as a failed hook, and runs the call. */
export function writeSnake(verdict: HookVerdict, payload: Fields): Fields {
  const specific = (fields: Fields): Fields => ({
    hookSpecificOutput: { hookEventName: payload.hook_event_name ?? "PreToolUse", ...fields },
  });
  switch (verdict.kind) {
    case "deny":
      return specific({ permissionDecision: "deny", permissionDecisionReason: verdict.reason });
    case "block":
      return { decision: "block", reason: verdict.reason };
    case "context":
      return specific({ additionalContext: verdict.text });
    case "rewrite":
      return specific({ updatedInput: { ...fieldsOf(payload.tool_input), ...verdict.changes } });
  }
}

/** The events that the shared hook listens to, with the matcher of each. */
export const snakeEvents = (matchers: {
  tool?: string;
  returned: string;
}): [event: string, matcher: string | undefined][] => [
  ["PreToolUse", matchers.tool],
  ["PostToolUse", matchers.returned],
  ["SubagentStart", "away-team.*"],
  ["SubagentStop", "away-team.*"],
  ["UserPromptSubmit", undefined],
  ["Stop", undefined],
  ["SessionEnd", undefined],
];

/** A host's rule for a command. `*` is a wildcard, and one at the end also allows for no more words. */
export function ruleAsPattern(rule: string): RegExp {
  const stem = rule.replace(/[: ]\*$/, "");
  const rest = stem === rule ? "" : "( .*)?";
  return new RegExp(`^${stem.split("*").map(escapeRegExp).join(".*")}${rest}$`, "s");
}

/** The `Bash(...)` or `shell(...)` entries of `permissions.deny` in these settings files. */
export function deniedIn(files: string[]): RegExp[] {
  const { readableSettings } = require("../core/json-file") as typeof import("../core/json-file");
  return files
    .flatMap((file) => listOf(fieldsOf(readableSettings(file).permissions).deny))
    .flatMap((rule) => /^(?:Bash|PowerShell|shell)\((.+)\)$/i.exec(String(rule))?.[1] ?? [])
    .map(ruleAsPattern);
}
