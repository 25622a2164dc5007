import { listFiles, sourceText } from "../core/files";
import { splitNul, tryGit } from "../core/git";

/** What telling a fix from its tests needs to know of the other files. */
export interface Tree {
  path: string;
  files(): string[];
  /** A file's text, or nothing. */
  read(file: string): string;
  /** The files in which a line matches this extended regular expression. With `folder`, only those directly in it. */
  matching(pattern: string, folder?: string): string[];
  /** The files that held this text before the patch. */
  onceHolding(text: string): string[];
}

export const treeAt = (path: string): Tree => ({
  path,
  files: () => listFiles(path),
  read: (file) => sourceText(path, file),
  matching(pattern, folder) {
    const within = folder === undefined ? [] : [`:(glob)${folder && `${folder}/`}*`];
    return splitNul(tryGit(path, "grep", "-lzE", pattern, "--", ...within));
  },
  onceHolding: (text) =>
    splitNul(tryGit(path, "grep", "-lzF", "-e", text, "HEAD")).map((file) => file.slice("HEAD:".length)),
});
