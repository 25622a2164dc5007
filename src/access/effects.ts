/** Stands for text that is only known when the command runs. A private-use character, so it parses as a letter. */
export const UNKNOWN = "\uE000";

/** `tree` and `remove` reach everything under a folder. */
export type WriteKind = "file" | "folder" | "tree" | "remove";

/** What a call does, apart from writing files. The policy says which access level may do each. */
export type Action =
  | "run"
  | "install"
  | "system"
  | "machine"
  | "destroy"
  | "kill"
  | "push"
  | "pull-request"
  | "force-push"
  | "merge"
  | "remote"
  | "setup"
  | "user-only"
  | "unreadable"
  | "forbidden"
  | "host-forbidden";

/** What git does to a work tree. `paths` is empty when it affects the whole tree. */
export type GitAction = "history" | "stage" | "stage-all" | "commit" | "restore" | "discard";

export type Effect = { by: string } & (
  | { kind: "write"; path: string; how: WriteKind }
  | { kind: "git"; action: GitAction; folder: string; paths: string[] }
  | { kind: "action"; action: Action; folder?: string }
  | { kind: "land"; proof: string | undefined; publishes: boolean }
);

/** Thrown when input cannot be followed. A guarded agent's call is then denied. */
export class Unreadable extends Error {}
