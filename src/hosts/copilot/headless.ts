import { fieldsOf, textOf } from "../../core/values";
import type { Headless } from "../headless";
import { mcpTools } from "./render";

function reader(): ReturnType<Headless["reader"]> {
  const agents = new Map<unknown, string>();
  return ({ type, agentId, data: given }) => {
    const data = fieldsOf(given);
    switch (type) {
      case "subagent.started":
        agents.set(agentId, String(data.agentName));
        return [{ kind: "agent", agent: String(data.agentName) }];
      case "tool.execution_start":
        if (data.toolName === "task") return [];
        return [
          { kind: "step", agent: agents.get(agentId), tool: String(data.toolName), input: fieldsOf(data.arguments) },
        ];
      case "assistant.message":
        return !agentId && textOf(data.content) ? [{ kind: "answer", text: String(data.content) }] : [];
      case "model.call_failure":
        return [{ kind: "waiting", why: `error ${data.statusCode ?? ""} ${data.errorMessage ?? ""}` }];
      case "session.error":
        return agentId ? [] : [{ kind: "failure", message: String(data.message) }];
      default:
        return [];
    }
  };
}

/** `server/tool` in an agent's list is `server(tool)` in a permission. */
const permission = (tool: string): string => tool.replace(/\/\*$/, "").replace(/\/([^/]+)$/, "($1)");

export const copilotHeadless: Headless = {
  arguments: ({ lead, specialist, model, resume, id, pushes, mcp, folders, needsOnlyShell, images }) => [
    ...[`--agent=${specialist?.name ?? lead}`, "--output-format=json", "--no-ask-user"],
    ...(model ? [`--model=${model}`] : []),
    resume ? `--resume=${resume}` : `--session-id=${id}`,
    // A slow command's output is fetched with a second tool.
    ...(needsOnlyShell && mcp.length === 0 ? ["--available-tools=bash,read_bash,powershell,read_powershell"] : []),
    ...images.map((path) => `--attachment=${path}`),
    ...folders.map((folder) => `--add-dir=${folder}`),
    ...(pushes ? [] : ["--deny-tool=shell(git push)"]),
    // Copilot cannot limit writes to a folder, nor URLs to loopback. The guard holds each agent to its own.
    ...["shell", "write", "url", ...mcp.flatMap(mcpTools).map(permission)].map((tool) => `--allow-tool=${tool}`),
  ],
  reader,
  takesId: true,
  hasFixedTools: true,
  showsSubagents: true,
  login: "copilot login",
  unattended: { package: "@github/copilot", secrets: ["COPILOT_GITHUB_TOKEN"] },
};
