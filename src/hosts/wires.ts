import type { HostId } from "../core/roles";
import type { Fields } from "../core/values";
import type { Wire } from "../hook/event";
import { claudeWire } from "./claude/wire";
import { codexWire } from "./codex/wire";
import { copilotWire, isFromCopilot } from "./copilot/wire";

const WIRES: Record<HostId, Wire> = { claude: claudeWire, copilot: copilotWire, codex: codexWire };

export const DEFAULT_HOST: HostId = "claude";

/** The host that sent this payload to a hook that was written for `named`. */
export function senderOf(named: HostId, payload: Fields): { host: HostId; wire: Wire } {
  const host = named === "claude" && isFromCopilot(payload) ? "copilot" : named;
  return { host, wire: WIRES[host] };
}
