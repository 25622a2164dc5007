import { type Fields, fieldsOf, parseLine, textOf } from "../../core/values";
import type { Headless, Progress, Turn } from "../headless";
import { repositoryMcpSources, userMcpSources } from "./mcp";
import { denying } from "./render";

function read({ type, sessionID, part: given, error, message: why }: Fields): Progress[] {
  // Our plugin writes this line.
  if (type === "retry") return [{ kind: "waiting", why: String(why) }];
  const part = fieldsOf(given);
  const conversation: Progress[] = sessionID ? [{ kind: "conversation", id: String(sessionID) }] : [];
  if (type === "text") return [...conversation, { kind: "answer", text: String(part.text) }];
  if (type === "error") {
    const { message, statusCode } = fieldsOf(fieldsOf(error).data);
    const status = statusCode ? `error ${statusCode} ` : "";
    return [...conversation, { kind: "failure", message: status + (textOf(message) ?? String(fieldsOf(error).name)) }];
  }
  if (type !== "tool_use" || part.tool === "task") return conversation;
  const input = fieldsOf(fieldsOf(part.state).input);
  return [
    ...conversation,
    { kind: "step", agent: undefined, tool: String(part.tool), input: { path: input.filePath, ...input } },
  ];
}

/** Settings for this turn alone, on top of any that the user passes in the same way. */
function settingsOf({ place, specialist, agents, needsOnlyShell, mcp }: Turn): Fields {
  const theirs = parseLine(place.machine.env.OPENCODE_CONFIG_CONTENT ?? "") ?? {};
  const permission = needsOnlyShell ? denying("read", "grep", "glob", "edit") : {};
  const sources = [...userMcpSources(place.machine, place.home), ...repositoryMcpSources(place.root)];
  const unused = sources.flatMap(({ names }) => names()).filter((name) => !mcp.some(({ server }) => server === name));
  const servers = { ...fieldsOf(theirs.mcp), ...Object.fromEntries(unused.map((name) => [name, { enabled: false }])) };
  // A subagent that is named to `run` is silently replaced by the default agent.
  const own = agents.map(({ name }) => [name, { permission, ...(name === specialist?.name && { mode: "primary" }) }]);
  // Its snapshots would copy the checkout at every step, and ours is the only undo that a run needs.
  return { ...theirs, snapshot: false, mcp: servers, agent: { ...fieldsOf(theirs.agent), ...Object.fromEntries(own) } };
}

export const opencodeHeadless: Headless = {
  arguments: ({ place, lead, specialist, model, resume, images }) => [
    ...["run", "--format=json", `--agent=${specialist?.name ?? lead}`, `--dir=${place.root}`],
    // A question that nobody answers ends the run. What the user's config denies stays denied, and the guard holds.
    "--auto",
    ...(model ? [`--model=${model}`] : []),
    // Without a title it pays a model to write one.
    resume ? `--session=${resume}` : `--title=${specialist?.name ?? lead}`,
    ...images.map((path) => `--file=${path}`),
  ],
  environment: (turn) => ({
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settingsOf(turn)),
    OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: "600000",
    // It fetches a package for each folder of settings, and offline would retry for 70 s.
    npm_config_fetch_retries: "0",
  }),
  reader: () => read,
  showsSubagents: false,
  login: "opencode auth login",
  unattended: { package: "opencode-ai", secret: "OPENCODE_AUTH_CONTENT" },
};
