import type { Group } from "./command";

export const ROOT: Group = {
  summary: "Crews of specialist agents for Claude Code, Copilot CLI and Codex CLI.",
  commands: {
    install: async () => (await import("./install")).install,
    update: async () => (await import("./update")).update,
    uninstall: async () => (await import("./uninstall")).uninstall,
    status: async () => (await import("./status")).status,
    doctor: async () => (await import("./doctor")).doctor,
    run: async () => (await import("./run")).run,
    triage: async () => (await import("./triage")).triage,
    cost: async () => (await import("./cost")).cost,
    log: async () => (await import("./log")).log,
    reports: async () => (await import("./reports")).reports,
    crew: async () => (await import("./crew")).crew,
    memory: async () => (await import("./memory")).memory,
    brief: async () => (await import("./brief")).brief,
    show: async () => (await import("./show")).show,
    check: async () => (await import("./check")).check,
    verify: async () => (await import("./verify")).verify,
    scratch: async () => (await import("./scratch")).scratch,
    map: async () => (await import("./map")).map,
    redact: async () => (await import("./redact")).redact,
    explain: async () => (await import("./explain")).explain,
    completions: async () => (await import("./completions")).completions,
    guard: async () => (await import("./guard")).guard,
  },
};
