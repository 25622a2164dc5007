import { existsSync } from "node:fs";
import { type Fields, fieldsOf, isFields } from "../../core/values";
import type { Headless, Progress } from "../headless";
import type { PreparedAgent } from "../host";
import { instructionsOf } from "../rendering";
import { basePromptFile, leanKeys, SEAT_GREETING, sandbox } from "./render";

const PERMISSIONS = "away-team-run";

/** A JSON string or boolean is TOML too. */
const inlineToml = (value: unknown): string =>
  isFields(value)
    ? `{${Object.entries(value)
        .map(([key, each]) => `${JSON.stringify(key)}=${inlineToml(each)}`)
        .join(",")}}`
    : JSON.stringify(value);

function read(line: Fields): Progress[] {
  const item = fieldsOf(line.item);
  if (line.type === "thread.started") return [{ kind: "conversation", id: String(line.thread_id) }];
  if (line.type === "turn.failed") return [{ kind: "failure", message: String(fieldsOf(line.error).message) }];
  if (line.type === "error") return [{ kind: "waiting", why: String(line.message) }];
  if (line.type === "item.completed" && item.type === "agent_message")
    return [{ kind: "answer", text: String(item.text) }];
  const isCall = line.type === "item.started" && (item.type === "command_execution" || item.type === "mcp_tool_call");
  return isCall ? [{ kind: "step", agent: undefined, tool: String(item.tool ?? "shell"), input: item }] : [];
}

/** Each key has a `-c` of its own, since a whole table would replace the user's. */
const overrides = (keys: Fields, prefix = ""): string[] =>
  Object.entries(keys).flatMap(([key, value]) =>
    isFields(value) ? overrides(value, `${prefix}${key}.`) : ["-c", `${prefix}${key}=${inlineToml(value)}`],
  );

const seatKeys = (agent: PreparedAgent): Fields => ({
  developer_instructions: `${SEAT_GREETING} ${agent.name}.\n\n${instructionsOf(agent)}`,
  model_reasoning_effort: agent.effort ?? "medium",
  agents: { enabled: false },
  include_permissions_instructions: false,
  include_environment_context: false,
});

export const codexHeadless: Headless = {
  arguments: ({ place, lead, specialist, model, resume, edits, pushes, gitFolders, images }) => [
    ...["exec", ...images.map((path) => `--image=${path}`), "--json", "--skip-git-repo-check"],
    ...(place.scope === "global" ? [`--profile=${lead}`] : []),
    ...(model ? [`--model=${model}`] : []),
    ...(place.scope === "project" && existsSync(basePromptFile(place.folder)) ? overrides(leanKeys(place.folder)) : []),
    ...(specialist ? overrides(seatKeys(specialist)) : []),
    // No flag of Codex's own opens `.git` and nothing else.
    ...[
      "-c",
      `default_permissions="${PERMISSIONS}"`,
      "-c",
      `permissions.${PERMISSIONS}=${inlineToml(sandbox({ commits: edits, network: pushes, gitFolders }))}`,
    ],
    ...(resume ? ["resume", resume] : []),
    "-",
  ],
  prefix: ({ place, lead, specialist, resume }) =>
    place.scope === "project" && !resume && !specialist ? `$${lead} ` : "",
  reader: () => read,
  showsSubagents: false,
  login: "codex login",
};
