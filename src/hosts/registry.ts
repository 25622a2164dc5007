import type { Wire } from "../core/event";
import { HOST_IDS, type HostId } from "../core/host-ids";
import type { Fields } from "../core/values";
import type { Host } from "./host";

/** A host's parts are loaded on use, since a hook call needs only the wire. */
export const REGISTRY: Record<HostId, { wire(): Wire; host(): Host }> = {
  claude: { wire: () => require("./claude/wire").claudeWire, host: () => require("./claude").claude },
  copilot: { wire: () => require("./copilot/wire").copilotWire, host: () => require("./copilot").copilot },
  codex: { wire: () => require("./codex/wire").codexWire, host: () => require("./codex").codex },
  opencode: { wire: () => require("./opencode/wire").opencodeWire, host: () => require("./opencode").opencode },
};

export const DEFAULT_HOST: HostId = "claude";

/** The host that sent this payload. Others may run a hook that was written for the default one. */
export function senderOf(named: HostId, payload: Fields): { host: HostId; wire: Wire } {
  const host = (named === DEFAULT_HOST && HOST_IDS.find((id) => REGISTRY[id].wire().hasSent?.(payload))) || named;
  return { host, wire: REGISTRY[host].wire() };
}
