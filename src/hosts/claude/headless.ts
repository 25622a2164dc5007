import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJson } from "../../core/json-file";
import { quoteShell } from "../../core/quote";
import { readText } from "../../core/read";
import { type Fields, fieldsOf, listOf, recordsIn, textOf, unique } from "../../core/values";
import { settingsOf, splitSettings } from "../../core/yaml-file";
import type { Headless, HostTurn, Progress } from "../headless";
import type { Installation } from "../inspection";
import { editRule, mcpTool } from "./render";
import { settingsFiles } from "./settings";

function read(line: Fields): Progress[] {
  const system = line.type === "system" ? line.subtype : undefined;
  if (system === "init") return [{ kind: "conversation", id: String(line.session_id) }];
  if (system === "task_started" && line.subagent_type) return [{ kind: "agent", agent: String(line.subagent_type) }];
  if (system === "api_retry") return [{ kind: "waiting", why: `error ${line.error_status ?? ""} ${line.error}` }];
  if (line.type === "result") {
    if (line.subtype === "error_max_budget_usd") return [{ kind: "capped" }];
    const text = textOf(line.result) ?? listOf(line.errors).join("\n");
    return [line.is_error ? { kind: "failure", message: text || String(line.subtype) } : { kind: "answer", text }];
  }
  const blocks = line.type === "assistant" ? recordsIn(fieldsOf(line.message).content) : [];
  return blocks
    .filter(({ type, name }) => type === "tool_use" && name !== "Agent" && name !== "Task")
    .map(({ name, input }) => ({
      kind: "step",
      agent: textOf(line.subagent_type),
      tool: String(name),
      input: fieldsOf(input),
    }));
}

/** The installed agents as they are, with the servers found here that their lists of tools do not name. */
function agentsWithServers({ place, agents, mcp }: HostTurn): Fields {
  const definitions = agents.flatMap(({ name, redacted }) => {
    const file = readText(join(place.folder, "agents", `${name}.md`)) ?? "";
    const settings = settingsOf(file);
    const prompt = splitSettings(file).body;
    // The commas in `Agent(a, b)` part no tools.
    const tools = textOf(settings.tools)?.split(/, *(?![^(]*\))/);
    if (!tools || redacted || mcp.every((grant) => tools.includes(mcpTool(grant)))) return [];
    return [[name, { ...settings, prompt, tools: unique([...tools, "ToolSearch", ...mcp.map(mcpTool)]) }]];
  });
  return Object.fromEntries(definitions);
}

function serverArguments(turn: HostTurn): string[] {
  // With no server to use, none is started.
  if (turn.mcp.length === 0) return ["--strict-mcp-config"];
  const agents = agentsWithServers(turn);
  return Object.keys(agents).length > 0 ? ["--agents", turn.fileWith("agents.json", JSON.stringify(agents))] : [];
}

/** The instruments read and edit, so the descriptions of the host's own tools for that would only cost. */
const shellTools = ({ mcp, images }: HostTurn): string[] => [
  "Bash",
  "PowerShell",
  ...(mcp.length > 0 ? ["ToolSearch"] : []),
  ...(images.length > 0 ? ["Read"] : []),
];

const VERDICT_FILE = "after-call.json";

/** A hook that, after each command, gives the host what a file says. That is nothing until the run is to end. */
function endingHook(turn: HostTurn): string {
  const command = `cat ${quoteShell(turn.fileWith(VERDICT_FILE, "{}"))}`;
  return JSON.stringify({
    hooks: { PostToolUse: [{ matcher: "Bash|PowerShell", hooks: [{ type: "command", command }] }] },
  });
}

/** A rule that makes the host ask about every command, or refuse it, outranks our permission. */
function obstacle({ machine, root, home }: Installation): string | undefined {
  const isForAll = (rule: unknown): boolean => /^Bash(\(\*?\))?$/.test(String(rule));
  const stopsShell = (file: string): boolean => {
    const { ask, deny } = fieldsOf(readJson(file).permissions);
    return [...listOf(ask), ...listOf(deny)].some(isForAll);
  };
  const file = settingsFiles(machine, root, home).filter(existsSync).find(stopsShell);
  return file && `${file} lists Bash under permissions.ask or permissions.deny, so every command would be refused.`;
}

export const claudeHeadless: Headless = {
  arguments(turn) {
    const { lead, specialist, scratches, model, resume, edits, pushes, usesWeb, mcp, folders, dollarsLeft } = turn;
    return [
      ...["-p", "--agent", specialist?.name ?? lead, "--output-format", "stream-json", "--verbose"],
      // The user's own mode may be `plan` or `auto`, under which our permissions do not count.
      "--permission-mode=dontAsk",
      ...(model ? [`--model=${model}`] : []),
      // An agent's own effort is ignored on the main thread.
      ...(specialist?.effort ? [`--effort=${specialist.effort}`] : []),
      ...(resume ? [`--resume=${resume}`] : []),
      ...(dollarsLeft === undefined ? [] : [`--max-budget-usd=${dollarsLeft.toFixed(6)}`]),
      ...(turn.needsOnlyShell ? [`--tools=${shellTools(turn).join(",")}`] : []),
      ...(turn.mayEndEarly ? ["--settings", turn.fileWith("settings.json", endingHook(turn))] : []),
      ...serverArguments(turn),
      ...folders.map((folder) => `--add-dir=${folder}`),
      ...(pushes ? [] : ["--disallowedTools", "Bash(git push:*)"]),
      ...["--allowedTools", "Agent", "Bash", "PowerShell", editRule(scratches)],
      ...(edits ? ["Edit(./**)"] : []),
      ...(usesWeb ? ["WebFetch", "WebSearch"] : []),
      ...mcp.map(mcpTool),
    ];
  },
  // A specialist that only reads and proves commits nothing and waits for nothing, so it need not pay for the words on
  // those. Its conversation is short, so it need not pay for the one-hour cache.
  environment: (turn) =>
    turn.specialist && !turn.edits
      ? {
          CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
          CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
          FORCE_PROMPT_CACHING_5M: "1",
          BASH_DEFAULT_TIMEOUT_MS: "600000",
        }
      : {},
  // It attaches a file that the message mentions in this way.
  prefix: ({ images }) => images.map((path) => `@"${path}"\n`).join(""),
  endEarly: (turn) => void turn.fileWith(VERDICT_FILE, JSON.stringify({ continue: false })),
  obstacle,
  reader: () => read,
  showsSubagents: true,
  knowsMoney: true,
  login: "claude auth login",
  unattended: { package: "@anthropic-ai/claude-code", secrets: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"] },
};
