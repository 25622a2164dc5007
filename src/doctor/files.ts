import { UserError } from "../core/errors";
import { parseToml } from "../core/json-file";
import { filesMatching, readText } from "../core/read";
import { type Fields, fieldsOf } from "../core/values";
import { settingsOf } from "../core/yaml-file";
import type { Opener } from "../hosts/inspection";

function settingsIn(path: string, text: string): Fields {
  if (path.endsWith(".js")) return { text };
  if (path.endsWith(".toml")) return parseToml(text, path);
  try {
    return path.endsWith(".md") ? settingsOf(text) : fieldsOf(text.trim() && Bun.JSONC.parse(text));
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
  const nameIn = (file: string): string => /^name\s*[:=]\s*["']?([\w-]+)/m.exec(readText(file) ?? "")?.[1] ?? "";
  return new Map(folders.toReversed().flatMap((folder) => [...Map.groupBy(filesMatching(folder, glob), nameIn)]));
}
