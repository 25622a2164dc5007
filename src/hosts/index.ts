import { HOST_IDS, type HostId } from "../core/host-ids";
import type { Host } from "./host";
import { REGISTRY } from "./registry";

export const ALL_HOSTS: Host[] = HOST_IDS.map((id) => REGISTRY[id].host());

export const HOSTS = Object.fromEntries(ALL_HOSTS.map((host) => [host.id, host])) as Record<HostId, Host>;

/** The hosts that a list of ids names, where `all` names each. */
export const namedHosts = (targets: string[]): HostId[] =>
  HOST_IDS.filter((id) => targets.includes(id) || targets.includes("all"));
