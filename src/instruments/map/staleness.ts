import { join } from "node:path";
import { nameOf } from "../../core/files";
import { splitNul, tryGit } from "../../core/git";
import { PROJECT_FOLDER } from "../../core/machine";
import { readText } from "../../core/read";

export const CODEMAP = "docs/CODEMAP.md";

export interface Staleness {
  state: "missing" | "no-commit" | "unknown-commit" | "current" | "stale";
  commit: string | null;
  sections: { heading: string; changed: string[] }[];
  /** Changed files that no section covers. */
  unmapped: string[];
}

/** Whether a path in backticks, which may be a folder or a bare file name, stands for this file. */
const covers = (name: string, path: string): boolean =>
  path === name || path.startsWith(`${name}/`) || nameOf(path) === name;

const namesIn = (text: string): string[] =>
  [...text.matchAll(/`([^`\s]+)`/g)].map(([, name = ""]) => name.replace(/^\.\/|\/\**$/g, ""));

export const codemapIn = (files: string[]): string | undefined =>
  files.find((path) => path.toLowerCase() === CODEMAP.toLowerCase());

/** Which sections of the code map speak of files that changed since the commit in its header. */
export function stalenessOf(root: string, files: string[]): Staleness {
  const file = codemapIn(files) ?? CODEMAP;
  const text = readText(join(root, file));
  const commit = /^\W*commit\W+([\da-f]{7,64})\b/im.exec(text?.slice(0, 2000) ?? "")?.[1] ?? null;
  const diff = commit
    ? tryGit(root, "diff", "--name-only", "--no-renames", "-z", `${commit}^{commit}`, "--")
    : undefined;
  const unusable = (state: Staleness["state"]): Staleness => ({ state, commit, sections: [], unmapped: [] });
  if (text === undefined) return unusable("missing");
  if (diff === undefined) return unusable(commit ? "unknown-commit" : "no-commit");

  const changed = splitNul(diff).filter((path) => path !== file && !path.startsWith(`${PROJECT_FOLDER}/`));
  const sections = text.split(/^(?=#{1,6} )/m).flatMap((section) => {
    const [heading = ""] = section.split(/\r?\n/);
    const names = namesIn(section).concat(heading.match(/[\w.-]+(?:\/[\w.-]+)*(?=\/)/g) ?? []);
    const touched = changed.filter((path) => names.some((name) => covers(name, path)));
    return heading.startsWith("#") && touched.length > 0
      ? { heading: heading.replace(/^#+ /, ""), changed: touched }
      : [];
  });
  const mapped = new Set(sections.flatMap((section) => section.changed));
  return {
    state: changed.length > 0 ? "stale" : "current",
    commit,
    sections,
    unmapped: changed.filter((path) => !mapped.has(path)),
  };
}
