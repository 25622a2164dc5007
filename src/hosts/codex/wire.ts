import { join } from "node:path";
import type { HookEvent, Tool, Wire } from "../../core/event";
import type { Machine } from "../../core/machine";
import { escapeRegExp } from "../../core/quote";
import { listFolder, readText } from "../../core/read";
import { type Fields, fieldsOf, textOf } from "../../core/values";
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
  const howToStartFresh = isCurrent ? 'fork_turns: "none"' : "fork_context: false";
  return {
    name,
    kind: "delegate",
    agent: textOf(input.agent_type) ?? "default",
    handOff: ENCRYPTED.test(message) ? undefined : message,
    task: textOf(input.task_name),
    overridesModel: Boolean(input.model ?? input.reasoning_effort),
    inheritsHistory: forks ? howToStartFresh : undefined,
  };
}

function read(payload: Fields): HookEvent {
  const event = readSnake(payload, readTool);
  if (event.kind !== "start") return event;
  // The payload does not say which call started this agent. The first line of its transcript does.
  const [meta = ""] = (readText(textOf(payload.transcript_path) ?? "") ?? "").split("\n", 1);
  return { ...event, task: /"agent_path":"[^"]*\/([^"/]+)"/.exec(meta)?.[1] };
}

/** Each `prefix_rule` that forbids. A part of its pattern is a word, or a list of words. */
function deniedCommands({ env, home }: Machine, root: string): RegExp[] {
  const homes = [env.CODEX_HOME || join(home, ".codex"), join(root, ".codex"), "/etc/codex"];
  const files = homes.flatMap((each) => listFolder(join(each, "rules")).map((name) => join(each, "rules", name)));
  const text = files.flatMap((file) => (file.endsWith(".rules") ? readText(file) : [])).join("\n");
  const choicesIn = (part: string): string =>
    [...part.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, a, b]) => escapeRegExp(a ?? b ?? "")).join("|");
  const asRegExp = (pattern: string): RegExp => {
    const parts = pattern.match(/\[[^\]]*\]|"[^"]*"|'[^']*'/g) ?? [];
    return new RegExp(`^${parts.map((part) => `(${choicesIn(part)})`).join(" ")}( |$)`);
  };
  return text
    .replace(/^\s*#.*$/gm, "")
    .split("prefix_rule")
    .filter((rule) => /decision\s*=\s*["']forbidden/.test(rule))
    .flatMap((rule) => /pattern\s*=\s*\[((?:[^[\]]|\[[^\]]*\])*)\]/.exec(rule)?.[1] ?? [])
    .map(asRegExp);
}

export const codexWire: Wire = {
  read,
  write: writeSnake,
  // Codex takes new input only together with "allow".
  rewrites: false,
  homeVariable: "CODEX_HOME",
  settingsFolders: [".codex"],
  setupFiles: ["hooks.json", "rules", "config.toml", "away-team*.config.toml"],
  deniedCommands,
};
