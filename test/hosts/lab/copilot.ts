import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { chatReply, chatRequest } from "./chat";

/** The first launch unpacks 235 MB, so all scratch homes share one copy. */
const UNPACKED = join(import.meta.dir, "../node_modules/.cache/copilot");

export const addFilePatch = ({ path, content }) =>
  `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch`;

function callOf(action, { body, repo }) {
  if (action.kind === "shell") return ["bash", { command: action.command, description: "step" }];
  if (action.kind === "tool") return [action.name, action.input];
  if (action.kind === "delegate")
    return [
      "task",
      {
        name: action.script,
        description: action.script,
        agent_type: action.agent,
        prompt: action.brief,
        ...action.extra,
      },
    ];
  const patches = body.tools.some((tool) => (tool.function ?? tool.custom).name === "apply_patch");
  return patches
    ? ["apply_patch", addFilePatch(action)]
    : ["create", { path: resolve(repo, action.path), file_text: action.content }];
}

export const copilot = {
  id: "copilot",
  models: { cheap: /^gpt-6-luna$/, balanced: /^claude-sonnet-5.5$/, strong: /^claude-opus-5.5$/ },
  generalAgent: "general-purpose",
  endpoint: "/chat/completions",

  read: chatRequest,
  respond: (step, turn) => chatReply(step, turn, callOf),

  prepare(place, url) {
    for (const folder of [UNPACKED, place.path("~/.cache")]) mkdirSync(folder, { recursive: true });
    symlinkSync(UNPACKED, place.path("~/.cache/copilot"));
    // With a custom provider, the main thread's model comes from here and not from its agent.
    Object.assign(place.env, {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "claude-sonnet-5.5",
    });
  },

  /** What "trust this folder, and remember it" records. */
  trust: (place, trustedFolders) => place.put("~/.copilot/config.json", { trustedFolders }),

  approve: (place) => copilot.trust(place, [place.repo]),

  command: (prompt, agent) => [
    "copilot",
    "-p",
    prompt,
    ...(agent ? ["--agent", agent] : []),
    "--allow-all-tools",
    "--allow-all-paths",
    "-s",
  ],
};
