import type { HookEvent, Tool, Wire } from "../../core/event";
import { readText } from "../../core/read";
import type { Fields } from "../../core/values";
import { fieldsOf, textOf } from "../../core/values";
import { mcpTool, readSnake, shellTool, writeSnake } from "../snake-wire";

/** The schema marks `message` as encrypted, so a real model's hand-off may reach the hook as one opaque token. */
const ENCRYPTED = /^[\w+/=-]{100,}$/;

function readTool(name: string, given: unknown): Tool {
  const input = fieldsOf(given);
  // On Windows the tool keeps the name Bash, and PowerShell runs it.
  if (name === "Bash") return shellTool(name, process.platform === "win32" ? "powershell" : "shell", input.command);
  if (name === "apply_patch") return { name, kind: "patch", patch: textOf(input.command) ?? "" };
  if (name.startsWith("mcp__")) return mcpTool(name, input);
  if (!name.endsWith("spawn_agent")) return { name, kind: "other" };
  const message = textOf(input.message) ?? "";
  // The older tool has no `fork_turns`, and forks only when `fork_context` is set.
  const isCurrent = name !== "spawn_agent" || "fork_turns" in input;
  const forks = isCurrent ? input.fork_turns !== "none" : input.fork_context === true;
  return {
    name,
    kind: "delegate",
    agent: textOf(input.agent_type) ?? "default",
    handOff: ENCRYPTED.test(message) ? undefined : message,
    task: textOf(input.task_name),
    overridesModel: Boolean(input.model ?? input.reasoning_effort),
    inheritsHistory: forks ? (isCurrent ? 'fork_turns: "none"' : "fork_context: false") : undefined,
  };
}

function read(payload: Fields): HookEvent {
  const event = readSnake(payload, readTool);
  if (event.kind !== "start") return event;
  // The payload does not say which call started this agent. The first line of its transcript does.
  const [meta = ""] = (readText(textOf(payload.transcript_path) ?? "") ?? "").split("\n", 1);
  return { ...event, task: /"agent_path":"[^"]*\/([^"/]+)"/.exec(meta)?.[1] };
}

export const codexWire: Wire = {
  read,
  write: writeSnake,
  // Codex takes new input only together with "allow".
  rewrites: false,
};
