import { appendFileSync, readdirSync } from "node:fs";
import { addFilePatch } from "./copilot";
import { sse, textIn, tool } from "./script";

/** Current models call the shell and the patch tool from JavaScript. */
const inCode = (name, input) => ({
  type: "custom_tool_call",
  name: "exec",
  input: `text(await tools.${name}(${JSON.stringify(input)}))`,
});
const collaboration = (name, input) => ({
  type: "function_call",
  name,
  namespace: "collaboration",
  arguments: JSON.stringify(input),
});

function itemOf(action) {
  if (action.kind === "shell")
    return inCode("exec_command", { cmd: action.command, login: false, yield_time_ms: 30_000 });
  if (action.kind === "code") return { type: "custom_tool_call", name: "exec", input: action.source };
  if (action.kind === "create") return inCode("apply_patch", addFilePatch(action));
  if (action.kind === "tool")
    return (action.name.endsWith("_agent") ? collaboration : inCode)(action.name, action.input);
  return collaboration("spawn_agent", {
    task_name: action.script,
    agent_type: action.agent,
    message: action.brief,
    fork_turns: "none",
    ...action.extra,
  });
}

/** Waits for a child, unless the spawn before it was refused. */
const wait = ({ results }) =>
  /task_name/.test(results.at(-1)) ? tool("wait_agent", { timeout_ms: 90_000 }) : tool("list_agents", {});

/** The hooks that Codex itself lists, with the hash that an approval of each records. */
async function listHooks(place, flags) {
  const server = place.start(["codex", ...flags, "app-server"], { stdin: "pipe" });
  const calls = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "0" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [place.repo] } },
  ];
  server.stdin.write(calls.map((call) => `${JSON.stringify(call)}\n`).join(""));
  server.stdin.flush();
  let text = "";
  for await (const chunk of server.stdout) {
    text += Buffer.from(chunk);
    const reply = Bun.JSONL.parse(text).find((message) => message.id === 2);
    if (!reply) continue;
    server.stdin.end();
    await server.exited;
    return reply.result.data[0].hooks;
  }
  throw new Error(`codex app-server gave no answer: ${await server.stderr.text()}`);
}

function recordApproval(file, { key, currentHash }) {
  const [hash, files] = currentHash.split("/");
  appendFileSync(
    file,
    `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${hash}"\n${files ? `trusted_content_hash = "${files}"\n` : ""}`,
  );
}

export const codex = {
  id: "codex",
  models: { cheap: /^gpt-6-luna$/, balanced: /^gpt-6.2-sol$/, strong: /^gpt-6.3-astra$/ },
  generalAgent: "default",
  endpoint: "/responses",
  /** MCP tools are not in the request, but in a list that the model's code can read. */
  listTools: { kind: "code", source: "text(ALL_TOOLS.map(({ name }) => name).join(' '))" },

  read: (body, headers) => ({
    messages: body.input,
    thread: JSON.parse(headers.get("x-codex-turn-metadata")).thread_id,
    results: body.input.filter((item) => /_call_output$/.test(item.type)).map((item) => textIn(item.output)),
  }),

  /** A spawn returns at once, so a delegation takes a second turn. */
  turnsFor: (step) => ([step].flat().some((action) => action.kind === "delegate") ? [step, wait] : [step]),

  respond(step, { id, billed }) {
    const items =
      typeof step === "string"
        ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text: step }] }]
        : step.map((action, at) => ({ call_id: `call_${id}_${at}`, ...itemOf(action) }));
    const input = billed.input + billed.cached;
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: billed.cached },
      output_tokens: billed.output,
      total_tokens: input + billed.output,
    };
    const response = { id: `resp_${id}` };
    return sse([
      { type: "response.created", response },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { ...response, usage } },
    ]);
  },

  prepare(place, url) {
    const settings = {
      check_for_update_on_startup: false,
      model_provider: "scripted",
      analytics: { enabled: false },
      feedback: { enabled: false },
      features: { plugins: false, remote_plugin: false, apps: false, daemon_auto_start: false, daemon_updates: false },
      model_providers: {
        scripted: {
          name: "scripted",
          base_url: `${url}/v1`,
          wire_api: "responses",
          request_max_retries: 0,
          stream_max_retries: 0,
        },
      },
      projects: { [place.repo]: { trust_level: "trusted" } },
    };
    place.put("~/.codex/config.toml", Bun.TOML.stringify(settings));
  },

  /** What approving every hook in /hooks records. The app server takes no profile, so it is shown each one as a config. */
  async approve(place) {
    const config = place.path("~/.codex/config.toml");
    for (const hook of await listHooks(place, [])) if (hook.trustStatus !== "trusted") recordApproval(config, hook);
    const saved = place.read(config);
    for (const name of readdirSync(place.path("~/.codex")).filter((each) => each.endsWith(".config.toml"))) {
      const profile = place.path(`~/.codex/${name}`);
      place.put(
        config,
        Bun.TOML.stringify({
          ...Bun.TOML.parse(saved),
          hooks: { PreToolUse: Bun.TOML.parse(place.read(profile)).hooks.PreToolUse },
        }),
      );
      const own = (await listHooks(place, [])).filter((hook) => hook.key.startsWith(config));
      for (const hook of own) recordApproval(profile, { ...hook, key: hook.key.replace(config, profile) });
    }
    place.put(config, saved);
  },

  command(prompt, agent, place) {
    const hasProfile = place.has(`~/.codex/${agent}.config.toml`);
    return [
      "codex",
      "exec",
      ...(hasProfile ? ["-p", agent] : []),
      agent && !hasProfile ? `$${agent} ${prompt}` : prompt,
    ];
  },
};
