/** A file that is wholly ours. */
export interface OwnFile {
  path: string;
  content: string;
}

/** One thing that we add to a file that others own too. */
export type Entry =
  /** A member of the JSON array at `at`. A member that holds `mark` is ours, even if someone has edited it. */
  | { kind: "item"; at: string[]; value: unknown; mark?: string | undefined }
  /** The JSON property at `at`. */
  | { kind: "key"; at: string[]; value: unknown }
  /** A line of a text file. */
  | { kind: "line"; value: string };

export interface SharedFile {
  path: string;
  entries: Entry[];
}

export type Output = OwnFile | SharedFile;
