import type { Wire } from "../core/event";
import type { Fields } from "../core/values";
import type { Host } from "./host";

/** A new host is a folder, and a line here. Its parts are loaded on use, since a hook call needs only the wire. */
export const REGISTRY = {
  claude: { wire: (): Wire => require("./claude/wire").claudeWire, host: (): Host => require("./claude").claude },
  copilot: { wire: (): Wire => require("./copilot/wire").copilotWire, host: (): Host => require("./copilot").copilot },
  codex: { wire: (): Wire => require("./codex/wire").codexWire, host: (): Host => require("./codex").codex },
};

export type HostId = keyof typeof REGISTRY;

export const HOST_IDS = Object.keys(REGISTRY) as [HostId, ...HostId[]];

export const DEFAULT_HOST: HostId = "claude";

/** The host that sent this payload. Others may run a hook that was written for the default one. */
export function senderOf(named: HostId, payload: Fields): { host: HostId; wire: Wire } {
  const host = (named === DEFAULT_HOST && HOST_IDS.find((id) => REGISTRY[id].wire().hasSent?.(payload))) || named;
  return { host, wire: REGISTRY[host].wire() };
}
