import { HOST_IDS, type HostId } from "../core/roles";
import { claude } from "./claude";
import { codex } from "./codex";
import { copilot } from "./copilot";
import type { Host } from "./host";

export const HOSTS: Record<HostId, Host> = { claude, copilot, codex };

export const ALL_HOSTS: Host[] = HOST_IDS.map((id) => HOSTS[id]);
