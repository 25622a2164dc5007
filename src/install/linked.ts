import { basename } from "node:path";
import { UserError } from "../core/errors";
import type { Output, OwnFile } from "../core/output";
import { highestFirst } from "../core/values";
import { writeTarget } from "../core/write";
import { settingsOf, splitSettings } from "../core/yaml-file";
import { markdown } from "../hosts/rendering";

/** One skill for several hosts. Each ignores the others' settings, and the longest text holds the shorter ones. */
function sharedSkill(first: OwnFile, second: OwnFile): OwnFile {
  const bodies = [first, second].map(({ content }) => splitSettings(content).body.trimEnd());
  const [longest = ""] = highestFirst(bodies, (body) => body.length);
  const settings = { ...settingsOf(first.content), ...settingsOf(second.content) };
  return { path: first.path, content: markdown(settings, longest) };
}

function joined(first: Output, second: Output): Output {
  if (Bun.deepEquals({ ...first, path: "" }, { ...second, path: "" })) return first;
  if ("content" in first && "content" in second && basename(first.path) === "SKILL.md")
    return sharedSkill(first, second);
  const isOfLines = (output: Output): boolean =>
    "entries" in output && output.entries.every(({ kind }) => kind === "line");
  if (isOfLines(first) && isOfLines(second)) return first;
  throw new UserError(
    `${first.path} and ${second.path} are one file, through a link, and each host needs its own. Nothing was changed.`,
  );
}

/** Outputs that links make one file become one output, under the first of their paths. */
export function onePerFile(outputs: Output[]): Output[] {
  const byFile = Map.groupBy(outputs, ({ path }) => writeTarget(path));
  return [...byFile.values()].map((same) => same.reduce(joined));
}

/** Files a manifest's records under the paths by which these outputs know the same files. */
export function respelled<T>(records: Record<string, T>, outputs: Output[]): Record<string, T> {
  const spellings = new Map(outputs.map(({ path }) => [writeTarget(path), path]));
  const spellingOf = (path: string): string => spellings.getOrInsert(writeTarget(path), path);
  return Object.fromEntries(Object.entries(records).map(([path, record]) => [spellingOf(path), record]));
}
