import { sse, textIn } from "./script";

// The chat completions API, which Copilot and OpenCode both speak to a custom provider.

export const chatRequest = (body) => ({
  messages: body.messages.filter((message) => message.role !== "system"),
  thread: /@@.*/.exec(textIn(body.messages.filter((message) => message.role === "user")))?.[0],
  results: body.messages.filter((message) => message.role === "tool").map((message) => textIn(message.content)),
});

/** `callOf` turns an action into the host's tool and its input. */
export function chatReply(step, turn, callOf) {
  const { id, body, billed } = turn;
  const call = ([name, input], index) => ({
    index,
    id: `call_${id}_${index}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  });
  const isText = typeof step === "string";
  const delta = isText ? { content: step } : { tool_calls: step.map((action) => callOf(action, turn)).map(call) };
  const prompt = billed.input + billed.cached;
  const usage = {
    prompt_tokens: prompt,
    completion_tokens: billed.output,
    total_tokens: prompt + billed.output,
    prompt_tokens_details: { cached_tokens: billed.cached },
  };
  const chunk = { id: `chat_${id}`, object: "chat.completion.chunk", created: 1, model: body.model };
  return sse([
    { ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
    { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: isText ? "stop" : "tool_calls" }], usage },
    "[DONE]",
  ]);
}
