/** The hosts' names, which are also their programs'. hosts/registry.ts must have an entry for each. */
export const HOST_IDS = ["claude", "copilot", "codex", "opencode"] as const;

export type HostId = (typeof HOST_IDS)[number];
