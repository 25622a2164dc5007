import { join } from "node:path";
import { parse } from "yaml";
import { UserError } from "../core/errors";
import { parseToml } from "../core/json-file";
import { listFolder, readText } from "../core/read";
import { type Fields, fieldsOf } from "../core/values";
import type { Opener } from "../hosts/inspection";

function settingsIn(path: string, text: string): Fields {
  if (path.endsWith(".js")) return { text };
  if (path.endsWith(".toml")) return parseToml(text, path);
  try {
    return fieldsOf(
      path.endsWith(".md")
        ? parse(/^---\s*\n([\s\S]*?)\n---/.exec(text)?.[1] ?? "")
        : text.trim() && Bun.JSONC.parse(text),
    );
  } catch {
    throw new UserError(`${path} does not parse`);
  }
}

export const openerOf =
  (read: (path: string) => string | undefined): Opener =>
  (path) =>
    settingsIn(path, read(path) ?? "");

/** For each agent name, the files that define it in the first of these folders to do so. */
export function definitionsIn(folders: string[], glob: string): Map<string, string[]> {
  const inFolder = (folder: string): [string, string[]][] => {
    const files =
      listFolder(folder).length > 0 ? [...new Bun.Glob(glob).scanSync({ cwd: folder, followSymlinks: true })] : [];
    const nameIn = (file: string): string => /^name\s*[:=]\s*["']?([\w-]+)/m.exec(readText(file) ?? "")?.[1] ?? "";
    return [
      ...Map.groupBy(
        files.map((name) => join(folder, name)),
        nameIn,
      ),
    ];
  };
  return new Map(folders.toReversed().flatMap(inFolder));
}
