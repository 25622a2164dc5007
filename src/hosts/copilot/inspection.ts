import { join } from "node:path";
import { readJson } from "../../core/json-file";
import { isInside, realPath } from "../../core/read";
import { PRODUCT } from "../../core/roles";
import { fieldsOf, listOf } from "../../core/values";
import { guardOff, hooksDisabledBy, type Inspection, type Installation, isOurs } from "../inspection";
import { REPOSITORY_SETTINGS } from "./wire";

const isTrusted = ({ home, root }: Installation): boolean =>
  listOf(readJson(join(home, "config.json")).trustedFolders).some((folder) => isInside(realPath(String(folder)), root));

const UNTRUSTED = guardOff(
  "this folder is not among Copilot's trusted folders",
  "Start copilot here, trust the folder, and choose to remember it.",
);

export const copilotInspection: Inspection = {
  agentFolders: ({ root, home }) => [join(home, "agents"), join(root, ".github", "agents")],
  agentGlob: "**/*.md",
  agentFile: ({ name }, { folder }) => join(folder, "agents", `${name}.agent.md`),
  hooks(agent, place, open) {
    // The shared hook cannot tell a lead's calls from the user's own.
    const files = [
      copilotInspection.agentFile(agent, place),
      ...(agent.isLead ? [] : [join(place.folder, "hooks", `${PRODUCT}.json`)]),
    ];
    const handlers = files
      .flatMap((file) => listOf(fieldsOf(open(file).hooks).preToolUse))
      .filter(isOurs)
      .map(fieldsOf);
    return handlers.map(({ exec, args, bash, powershell }) => {
      const line =
        place.machine.platform === "win32" ? ["pwsh", "-NoProfile", "-Command", powershell] : ["bash", "-c", bash];
      return (exec ? [exec, ...listOf(args)] : line).map(String);
    });
  },
  payload: ({ name, isLead }, command, cwd) => ({
    sessionId: "doctor",
    timestamp: Date.now(),
    cwd,
    toolName: "bash",
    toolArgs: { command },
    ...(!isLead && { agentType: name, agentId: name, parentAgentId: "doctor" }),
  }),
  environment: ({ root }) => ({ COPILOT_CLI: "1", COPILOT_PROJECT_DIR: root, CLAUDE_PROJECT_DIR: root }),
  denies: (output) => output.permissionDecision === "deny",
  obstacles(place) {
    if (isTrusted(place))
      return REPOSITORY_SETTINGS.flatMap((name) => hooksDisabledBy([join(place.root, name)], readJson));
    return place.scope === "project" ? [UNTRUSTED] : [];
  },
};
