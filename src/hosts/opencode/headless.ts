import { type Fields, fieldsOf, isFields, parseLine, textOf } from "../../core/values";
import type { Headless, HostTurn, Progress } from "../headless";
import type { Installation } from "../inspection";
import { repositoryMcpSources, userMcpSources } from "./mcp";
import { denying } from "./render";
import { customTools, settingsAt } from "./users-setup";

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

const BUILT_IN_TOOL = /^(bash|read|edit|grep|glob)$/;

/** Settings for this turn alone, on top of any that the user passes in the same way. */
function settingsOf({ place, specialist, agents, needsOnlyShell, mcp }: HostTurn): Fields {
  const theirs = parseLine(place.machine.env.OPENCODE_CONFIG_CONTENT ?? "") ?? {};
  const needless = needsOnlyShell ? ["read", "grep", "glob", "edit"] : [];
  // A custom tool that takes the name of a built-in one replaces it, and the guard judges it as that.
  const custom = customTools(place.home, place.root).filter((name) => !BUILT_IN_TOOL.test(name));
  const permission = denying(...needless, ...custom);
  const sources = [...userMcpSources(place.machine, place.home), ...repositoryMcpSources(place.root)];
  const unused = sources.flatMap(({ names }) => names()).filter((name) => !mcp.some(({ server }) => server === name));
  const servers = { ...fieldsOf(theirs.mcp), ...Object.fromEntries(unused.map((name) => [name, { enabled: false }])) };
  // A subagent that is named to `run` is silently replaced by the default agent.
  const own = agents.map(({ name }) => [name, { permission, ...(name === specialist?.name && { mode: "primary" }) }]);
  // Its snapshots would copy the checkout at every step, and ours is the only undo that a run needs.
  const agent = { ...fieldsOf(theirs.agent), ...Object.fromEntries(own) };
  return { ...theirs, snapshot: false, share: "disabled", mcp: servers, agent };
}

/** The model that the user chose for OpenCode's default agent. It outranks the top-level one there, and so does here. */
function modelOfDefaultAgent({ machine, home, root }: Installation): string | undefined {
  const models = settingsAt(machine, home, root).map(({ settings }) => fieldsOf(fieldsOf(settings.agent).build).model);
  return textOf(models.findLast(Boolean));
}

/** What one file says of commands at large, if it says anything. */
function deniesShell({ permission, tools }: Fields): boolean | undefined {
  const forBash = fieldsOf(permission).bash ?? fieldsOf(permission)["*"] ?? textOf(permission);
  const rule = isFields(forBash) ? forBash["*"] : forBash;
  const isOn = fieldsOf(tools).bash;
  if (rule !== undefined) return rule === "deny";
  return isOn === undefined ? undefined : !isOn;
}

function obstacle({ machine, home, root }: Installation): string | undefined {
  const last = settingsAt(machine, home, root).findLast(({ settings }) => deniesShell(settings) !== undefined);
  if (!last || !deniesShell(last.settings)) return undefined;
  return `${last.file} denies the shell, under permission.bash or tools.bash, so the agent could do nothing. "ask" in place of "deny" is enough.`;
}

function modelArguments({ model, specialist, place }: HostTurn): string[] {
  const chosen = model ?? (specialist && modelOfDefaultAgent(place));
  return chosen ? [`--model=${chosen}`] : [];
}

export const opencodeHeadless: Headless = {
  arguments(turn) {
    const { place, lead, specialist, resume, images } = turn;
    return [
      ...["run", "--format=json", `--agent=${specialist?.name ?? lead}`, `--dir=${place.root}`],
      // A question that nobody answers ends the run. What the user's config denies stays denied, and the guard holds.
      "--auto",
      ...modelArguments(turn),
      // Without a title it pays a model to write one.
      resume ? `--session=${resume}` : `--title=${specialist?.name ?? lead}`,
      ...images.map((path) => `--file=${path}`),
    ];
  },
  environment: (turn) => ({
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settingsOf(turn)),
    OPENCODE_AUTO_SHARE: undefined,
    OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: "600000",
    // It fetches a package for each folder of settings, and offline would retry for 70 s.
    npm_config_fetch_retries: "0",
  }),
  obstacle,
  reader: () => read,
  showsSubagents: false,
  login: "opencode auth login",
  unattended: { package: "opencode-ai", secrets: ["OPENCODE_AUTH_CONTENT"] },
};
