import { resolve } from "node:path";
import { chatReply, chatRequest } from "./chat";

function callOf(action, { repo }) {
  if (action.kind === "shell") return ["bash", { command: action.command, description: "step" }];
  if (action.kind === "create") return ["write", { filePath: resolve(repo, action.path), content: action.content }];
  if (action.kind === "tool") return [action.name, action.input];
  return ["task", { description: action.script, subagent_type: action.agent, prompt: action.brief, ...action.extra }];
}

const TIERS = ["cheap", "balanced", "strong"];
const MODEL = { attachment: true, modalities: { input: ["text", "image"], output: ["text"] } };

export const opencode = {
  id: "opencode",
  models: Object.fromEntries(TIERS.map((tier) => [tier, new RegExp(`^${tier}$`)])),
  generalAgent: "general",
  endpoint: "/chat/completions",
  read: chatRequest,
  respond: (step, turn) => chatReply(step, turn, callOf),

  prepare(place, url) {
    const lab = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: "dummy" },
      models: Object.fromEntries(TIERS.map((tier) => [tier, MODEL])),
    };
    place.put("~/.config/opencode/opencode.json", { model: "lab/balanced", snapshot: false, provider: { lab } });
    const models = TIERS.map((tier) => `  ${tier}: [{ opencode: lab/${tier} }]\n`).join("");
    for (const folder of ["~/.config/away-team", ".away-team"])
      place.put(`${folder}/config.yaml`, `models:\n${models}`);
    place.put(".git/info/exclude", "/.away-team/config.yaml\n");
    Object.assign(place.env, { OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1" });
  },

  /** It asks for no approval. With a project install, someone who is offline sets this. */
  approve(place) {
    if (place.has(".opencode")) place.env.npm_config_fetch_retries = "0";
  },

  command(prompt, agent) {
    const [, skill, words = prompt] = /^\/(\S+) (.*)/s.exec(prompt) ?? [];
    const start = [...(agent ? ["--agent", agent] : []), ...(skill ? ["--command", skill] : [])];
    return ["opencode", "run", words, "--title=test", "--auto", ...start];
  },
};
