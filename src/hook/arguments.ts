import { HOST_IDS, type HostId } from "../core/host-ids";
import { DEFAULT_HOST } from "../hosts/registry";

export interface HookArguments {
  host: HostId;
  /** Who is calling when the payload does not say. */
  agents: string[];
  /** Set on a hook that all agents share, where a payload with no agent is the user's own. Its value is the install's scope. */
  shared: string | undefined;
}

/** Undefined when the arguments are not a hook's, which leaves help and usage errors to the full command line. */
export function parseHookArguments(args: string[]): HookArguments | undefined {
  const parsed: HookArguments = { host: DEFAULT_HOST, agents: [], shared: undefined };
  const words = args.flatMap((arg) => (/^--\w+=/.test(arg) ? arg.split("=", 2) : arg));
  for (let at = 0; at < words.length; at += 2) {
    const flag = words[at];
    const value = words[at + 1];
    const host = HOST_IDS.find((id) => id === value?.toLowerCase());
    if (flag === "--host" && host) parsed.host = host;
    else if (flag === "--agent" && value) parsed.agents.push(value);
    else if (flag === "--shared" && value) parsed.shared = value;
    else return undefined;
  }
  return parsed;
}
