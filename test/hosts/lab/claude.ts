import { resolve } from "node:path";
import { sse, textIn } from "./script";

function callOf(action, { body, repo }) {
  if (action.kind === "shell") return ["Bash", { command: action.command }];
  if (action.kind === "create") return ["Write", { file_path: resolve(repo, action.path), content: action.content }];
  if (action.kind === "tool") return [action.name, action.input];
  const canWait = body.tools.find((tool) => tool.name === "Agent")?.input_schema.properties.run_in_background;
  return [
    "Agent",
    {
      subagent_type: action.agent,
      description: action.script,
      prompt: action.brief,
      ...(canWait && { run_in_background: false }),
      ...action.extra,
    },
  ];
}

export const claude = {
  id: "claude",
  models: { cheap: /haiku/, balanced: /sonnet/, strong: /opus/ },
  generalAgent: "general-purpose",
  endpoint: "/v1/messages",

  read: (body, headers) => ({
    messages: body.messages,
    thread: headers.get("x-claude-code-agent-id") ?? headers.get("x-claude-code-session-id"),
    results: body.messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => textIn(block.content)),
  }),

  respond(step, turn) {
    const { id, body, billed } = turn;
    const blocks =
      typeof step === "string"
        ? [
            [
              { type: "text", text: "" },
              { type: "text_delta", text: step },
            ],
          ]
        : step
            .map((action) => callOf(action, turn))
            .map(([name, input], at) => [
              { type: "tool_use", id: `toolu_${id}_${at}`, name, input: {} },
              { type: "input_json_delta", partial_json: JSON.stringify(input) },
            ]);
    const usage = {
      input_tokens: billed.input,
      cache_read_input_tokens: billed.cached,
      cache_creation_input_tokens: 0,
      output_tokens: 1,
    };
    return sse([
      {
        type: "message_start",
        message: { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, content: [], usage },
      },
      ...blocks.flatMap(([block, delta], index) => [
        { type: "content_block_start", index, content_block: block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: typeof step === "string" ? "end_turn" : "tool_use" },
        usage: { output_tokens: billed.output },
      },
      { type: "message_stop" },
    ]);
  },

  prepare(place, url) {
    Object.assign(place.env, {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    });
  },

  /** What a user's answer to the trust dialog records. */
  trust(place, folders) {
    const state = place.has("~/.claude.json") ? JSON.parse(place.read("~/.claude.json")) : {};
    const projects = Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }]));
    place.put("~/.claude.json", { ...state, projects });
  },

  approve: (place) => claude.trust(place, [place.repo]),

  command: (prompt, agent) => [
    "claude",
    "-p",
    prompt,
    ...(agent ? ["--agent", agent] : []),
    "--allowedTools",
    "Bash,Write,Edit,Read,Agent",
  ],
};
