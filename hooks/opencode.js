// Written by away-team. It hands the calls of crew agents to `away-team guard`, and imports no package.
import { spawn } from "node:child_process";
import { resolve } from "node:path";

/** The guard's executable, or null for the launcher in this repository. */
const EXECUTABLE = null;

const SCOPE = EXECUTABLE ? "global" : "project";
const LAUNCHER = resolve(import.meta.dirname, "../../.away-team/hooks/guard");
const POWERSHELL = ["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", `${LAUNCHER}.ps1`];
const LAUNCH = process.platform === "win32" ? POWERSHELL : ["sh", `${LAUNCHER}.sh`];
const GUARD = EXECUTABLE ? [EXECUTABLE, "guard"] : LAUNCH;

const isCrew = (name) => String(name).startsWith("away-team");

/** The guard's verdict. If it cannot run, that is a denial. */
function runGuard(payload, directory) {
  const [program, ...args] = [...GUARD, "--host", "opencode", "--shared", SCOPE];
  const env = { ...process.env, OPENCODE_PROJECT_DIR: directory, BUN_BE_BUN: undefined };
  const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "ignore"], timeout: 600_000 });
  let output = "";
  child.stdout?.on("data", (chunk) => (output += chunk));
  child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  return new Promise((done, fail) => child.on("error", fail).on("close", (code) => (code === 0 ? done() : fail())))
    .then(() => JSON.parse(output || "{}"))
    .catch(() => ({
      deny: "Denied: the away-team guard cannot run. Return Blocked: the user must run away-team doctor.",
    }));
}

export const AwayTeam = async ({ client, directory }) => {
  // With both scopes installed, one plugin is enough.
  globalThis.awayTeamScopes ??= {};
  globalThis.awayTeamScopes[directory] ??= SCOPE;
  if (globalThis.awayTeamScopes[directory] !== SCOPE) return {};

  const agents = new Map();
  const parents = new Map();
  const withCrew = new Set();
  const ownMessages = new Set();

  async function rootOf(id) {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } })).data?.parentID);
    return parents.get(id) ? rootOf(parents.get(id)) : id;
  }

  /** A conversation in which no crew has been named costs no process. */
  async function tell(id, event, fields = {}, named = undefined) {
    const root = await rootOf(id);
    const agent = isCrew(agents.get(id)) || root !== id ? agents.get(id) : undefined;
    if ([agent, named].some(isCrew) || process.env.AWAY_TEAM_RUN) withCrew.add(root);
    if (!withCrew.has(root)) return {};
    const caller = { session_id: root, cwd: directory, agent_type: agent, agent_id: root === id ? undefined : id };
    return runGuard({ hook_event_name: event, ...caller, ...fields }, directory);
  }

  /** Sends an agent back to work, and returns its next answer. */
  async function sendBack(id, text) {
    ownMessages.add(text);
    const { data } = await client.session.prompt({
      path: { id },
      body: { agent: agents.get(id), parts: [{ type: "text", text }] },
    });
    return data?.parts?.findLast(({ type }) => type === "text")?.text ?? "";
  }

  return {
    async "chat.message"({ sessionID: id }, { message, parts }) {
      agents.set(id, message.agent);
      const first = parts.find(({ type }) => type === "text");
      if (!first || ownMessages.delete(first.text)) return;
      const event = (await rootOf(id)) === id ? "UserPromptSubmit" : "SubagentStart";
      const { context } = await tell(id, event, { prompt: first.text });
      if (context) parts.push({ ...first, id: `${first.id}x`, text: context, synthetic: true });
    },
    "command.execute.before": ({ sessionID, command }) =>
      isCrew(command) && tell(sessionID, "UserPromptSubmit", { prompt: `/${command}` }, command),
    async "tool.execute.before"({ sessionID, tool }, { args }) {
      const named = tool === "skill" ? args.name : args?.subagent_type;
      const { deny, changes } = await tell(sessionID, "PreToolUse", { tool_name: tool, tool_input: args }, named);
      if (deny) throw new Error(deny);
      Object.assign(args ?? {}, changes);
    },
    async "tool.execute.after"({ sessionID, tool, args }, result) {
      const child = result?.metadata?.sessionId;
      if (tool !== "task" || !child || !isCrew(args.subagent_type) || result.metadata.background) return;
      let report = /<task_result>\n?(.*?)\n?<\/task_result>/s.exec(result.output)?.[1] ?? result.output;
      for (;;) {
        const { block } = await tell(child, "SubagentStop", { last_assistant_message: report });
        if (!block) break;
        report = await sendBack(child, block);
        result.output = report;
      }
      const { context } = await tell(sessionID, "PostToolUse", {
        tool_response: { status: "completed", agentId: child },
      });
      if (context) result.output += `\n\n${context}`;
    },
    async event({ event: { type, properties } }) {
      // The stream that a headless run reads says nothing while OpenCode waits to try the model again.
      if (process.env.AWAY_TEAM_RUN && type === "session.status" && properties.status.type === "retry")
        process.stdout.write(`${JSON.stringify(properties.status)}\n`);
      if (type !== "session.idle" || !withCrew.has(properties.sessionID)) return;
      const { block } = await tell(properties.sessionID, "Stop");
      if (block) await sendBack(properties.sessionID, block);
    },
    dispose: () => Promise.all([...withCrew].map((id) => tell(id, "SessionEnd"))),
  };
};
