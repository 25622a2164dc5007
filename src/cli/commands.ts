import type { Group } from "./command";

export const ROOT: Group = {
  summary: "Crews of specialist agents for Claude Code, Copilot CLI and Codex CLI.",
  commands: {
    install: async () => (await import("./install")).install,
    update: async () => (await import("./update")).update,
    uninstall: async () => (await import("./uninstall")).uninstall,
    status: async () => (await import("./status")).status,
    explain: async () => (await import("./explain")).explain,
    guard: async () => (await import("./guard")).guard,
  },
};
