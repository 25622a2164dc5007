import { EXECUTABLE } from "./world";

/** A Claude Code payload for one call. A string is a shell command. */
export const toolCall = (agent, call, more = {}) => ({
  hook_event_name: "PreToolUse",
  session_id: "one",
  agent_type: agent,
  ...(typeof call === "string" ? { tool_name: "Bash", tool_input: { command: call } } : call),
  ...more,
});

/** What the compiled hook answers, or undefined when it is silent. */
export async function hookAnswer(place, payload, args = [], options = {}) {
  const input = typeof payload === "string" ? payload : JSON.stringify({ cwd: place.repo, ...payload });
  const { out, err, code } = await place.run([EXECUTABLE, "guard", ...args], { input, ...options });
  if (code !== 0) throw new Error(`The hook exited with ${code}: ${err}`);
  return out ? JSON.parse(out) : undefined;
}

/** The reason for a denial, or undefined. */
export const denial = async (...args) => (await hookAnswer(...args))?.hookSpecificOutput?.permissionDecisionReason;

/** Takes one specialist through its start and its stop, as a host would. */
export async function specialistRun(place, agent, report) {
  const base = { session_id: "one", agent_type: agent, agent_id: crypto.randomUUID() };
  const send = (event) => hookAnswer(place, { ...base, ...event }, ["--shared", "global"]);
  const started = await send({ hook_event_name: "SubagentStart" });
  const stop = () => send({ hook_event_name: "SubagentStop", last_assistant_message: report });
  return { started, stopped: await stop(), stopAgain: stop };
}
