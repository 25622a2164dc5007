import { type Fields, fieldsOf, listOf, textOf } from "../../core/values";
import type { Headless, Progress } from "../headless";
import { editRule, mcpTool } from "./render";

function read(line: Fields): Progress[] {
  if (line.type === "system" && line.subtype === "init") return [{ kind: "conversation", id: String(line.session_id) }];
  if (line.type === "system" && line.subtype === "task_started" && line.subagent_type)
    return [{ kind: "agent", agent: String(line.subagent_type) }];
  if (line.type === "result") {
    const text = textOf(line.result) ?? listOf(line.errors).join("\n");
    return [line.is_error ? { kind: "failure", message: text || String(line.subtype) } : { kind: "answer", text }];
  }
  const blocks = line.type === "assistant" ? listOf(fieldsOf(line.message).content).map(fieldsOf) : [];
  return blocks
    .filter(({ type, name }) => type === "tool_use" && name !== "Agent" && name !== "Task")
    .map(({ name, input }) => ({
      kind: "step",
      agent: textOf(line.subagent_type),
      tool: String(name),
      input: fieldsOf(input),
    }));
}

export const claudeHeadless: Headless = {
  arguments: ({ lead, specialist, scratches, model, resume, edits, pushes, usesWeb, mcp, folders }) => [
    ...["-p", "--agent", specialist?.name ?? lead, "--output-format", "stream-json", "--verbose"],
    ...(model ? [`--model=${model}`] : []),
    // An agent's own effort is ignored on the main thread.
    ...(specialist?.effort ? [`--effort=${specialist.effort}`] : []),
    ...(resume ? [`--resume=${resume}`] : []),
    ...folders.map((folder) => `--add-dir=${folder}`),
    ...(pushes ? [] : ["--disallowedTools", "Bash(git push:*)"]),
    ...[
      "--allowedTools",
      "Agent",
      "Bash",
      "PowerShell",
      editRule(scratches),
      ...(edits ? ["Edit(./**)"] : []),
      ...(usesWeb ? ["WebFetch", "WebSearch"] : []),
    ],
    ...mcp.map(mcpTool),
  ],
  // A specialist that only reads and proves commits nothing and waits for nothing, so it need not pay for the words on those.
  environment: (turn) =>
    turn.specialist && !turn.edits
      ? {
          CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
          CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
          BASH_DEFAULT_TIMEOUT_MS: "600000",
        }
      : {},
  reader: () => read,
  showsSubagents: true,
  login: "claude auth login",
  unattended: { package: "@anthropic-ai/claude-code", secret: "ANTHROPIC_API_KEY" },
};
