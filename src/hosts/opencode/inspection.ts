import { join } from "node:path";
import { PROJECT_FOLDER } from "../../core/machine";
import { textOf } from "../../core/values";
import { guardOff, type Inspection, type Installation, type Obstacle, snakePayload } from "../inspection";
import { pluginFile, pluginText } from "./render";

const isSet = (value: string | undefined): boolean => /^(1|true)$/i.test(value ?? "");

function obstacles({ machine: { env }, scope }: Installation): Obstacle[] {
  const switches = ["OPENCODE_PURE", ...(scope === "project" ? ["OPENCODE_DISABLE_PROJECT_CONFIG"] : [])];
  return switches
    .filter((name) => isSet(env[name]))
    .map((name) => guardOff(`${name} is set, so the plugin is not loaded`, "Unset it."));
}

export const opencodeInspection: Inspection = {
  agentFolders: ({ root, home }) => [join(root, ".opencode"), home],
  agentGlob: "{agent,agents}/**/*.md",
  agentFile: ({ name }, { folder }) => join(folder, "agents", `${name}.md`),
  // The plugin is code, so it counts only if it is what we write.
  hooks(_agent, { folder, root, scope, machine }, open) {
    const text = textOf(open(pluginFile(folder)).text)?.replaceAll("\r\n", "\n") ?? "";
    const named = /^const EXECUTABLE = (".*");$/m.exec(text)?.[1];
    const executable: string | undefined = named && JSON.parse(named);
    if (text.trim() !== pluginText(executable).trim()) return [];
    const launcher = join(root, PROJECT_FOLDER, "hooks", "guard");
    const powershell = ["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", `${launcher}.ps1`];
    const local = machine.platform === "win32" ? powershell : ["sh", `${launcher}.sh`];
    return [[...(executable ? [executable, "guard"] : local), "--host", "opencode", "--shared", scope]];
  },
  payload: ({ name, isLead }, command, cwd) =>
    snakePayload({ tool_name: "bash", agent_type: name, ...(!isLead && { agent_id: name }) }, command, cwd),
  environment: ({ start }) => ({ OPENCODE_PROJECT_DIR: start }),
  denies: ({ deny }) => typeof deny === "string",
  obstacles,
};
