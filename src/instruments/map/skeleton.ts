import { redact } from "../../core/redact";
import { clip, plural } from "../../core/values";
import { folderOf, isHandWritten, isTest, kindOf, nameOf, sourceText, stemOf } from "../files";
import { definitionsOf } from "../syntax/definitions";
import { extensionOf } from "../syntax/grammars";
import { isManifest, testCommand } from "../test-command";

const IMPORT =
  /^[ \t]*(?:import|from|use|using|require|#include|mod|(?:export|\}).{0,200} from|.{0,80}require\(|"[\w./-]+"$).{0,200}/gm;
const ENTRY = /^(main|__main__|cli|app|server|manage|Program|Main)$/;

/** As many of the lines as fit, and a last one that counts the rest. */
function fitted(lines: string[], characters: number, total: number, noun: string): string[] {
  let size = 0;
  const kept = lines.filter((line) => {
    size += line.length + 1;
    return size <= characters - 40;
  });
  return kept.length < total ? [...kept, `… ${plural(total - kept.length, noun)} left out`] : kept;
}

function folderLines(files: string[], characters: number): string[] {
  const folders = new Map<string, string[]>();
  for (const path of files) {
    for (let folder = folderOf(path); folder; folder = folderOf(folder))
      folders.get(folder)?.push(path) ?? folders.set(folder, [path]);
  }
  const lineOf = ([folder, paths]: [string, string[]]): string => {
    const kinds = [...Map.groupBy(paths, extensionOf)].sort((a, b) => b[1].length - a[1].length).slice(0, 2);
    return `${folder}/ ${kinds.map(([extension, each]) => `${each.length} ${extension || "other"}`).join(", ")}`;
  };
  const largest = [...folders].sort((a, b) => b[1].length - a[1].length).map(lineOf);
  return fitted(largest, characters, folders.size, "smaller folder").sort();
}

/** The modules that a file imports, each by its last two names. */
function importsIn(text: string): Set<string> {
  const modules =
    text
      .slice(0, 20_000)
      .match(IMPORT)
      ?.join(" ")
      .match(/[\w-]+(?:(?:[./\\]|::)[\w-]+)*/g) ?? [];
  return new Set(
    modules.map((name) =>
      name
        .replace(/\.([cm]?[jt]sx?|h|hpp|php|rb)$/, "")
        .split(/[./\\]|::/)
        .slice(-2)
        .join("/"),
    ),
  );
}

/** Source files, by how many others name them in an import. Entry points, which nothing imports, come first. */
function byImportance(root: string, sources: string[]): string[] {
  const importers = new Map<string, number>();
  const sizes = new Map<string, number>();
  for (const path of sources) {
    const text = sourceText(root, path);
    sizes.set(path, text.length);
    for (const name of importsIn(text)) importers.set(name, (importers.get(name) ?? 0) + 1);
  }
  const namesakes = Map.groupBy(sources, stemOf);
  const scoreOf = (path: string): number => {
    const stem = stemOf(path);
    const bare = ((importers.get(stem) ?? 0) + 1) / (namesakes.get(stem)?.length ?? 1);
    const qualified = importers.get(`${nameOf(folderOf(path.slice(0, path.lastIndexOf(stem) + 1)))}/${stem}`) ?? 0;
    const entry = ENTRY.test(stem) ? sources.length / 2 ** path.split("/").length : 0;
    return (bare + qualified + entry) * Math.log(1 + (sizes.get(path) ?? 0) / 500);
  };
  return sources
    .map((path) => ({ path, score: scoreOf(path) }))
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
}

/** A repository's folders, manifests and main definitions, in about this many characters. */
export async function skeletonOf(root: string, all: string[], characters: number): Promise<string[]> {
  const files = all.filter(isHandWritten);
  const sources = files.filter((path) => kindOf(path) === "code" && !isTest(path));
  const command = testCommand(root, all);
  const manifests = files.filter(isManifest).sort((a, b) => a.length - b.length);
  const top = [
    `${plural(files.length, "file")}, not counting ${all.length - files.length} vendored, generated or data files`,
    ...(manifests.length > 0 ? [clip(`Manifests: ${manifests.join(", ")}`, characters / 10)] : []),
    ...(command ? [`Tests: ${command}`] : []),
    "## Folders",
    ...folderLines(files, characters / 3),
    "## Most imported files, and what they define",
  ];
  const room = characters - top.join("\n").length;
  const lines: string[] = [];
  let size = 0;
  for (const path of byImportance(root, sources)) {
    if (size > room) break;
    const definitions = ((await definitionsOf(path, sourceText(root, path))) ?? []).filter(
      ({ depth, name }) => depth === 0 && !name.startsWith("_"),
    );
    const names = definitions.sort((a, b) => b.end - b.start - (a.end - a.start)).map(({ name }) => name);
    lines.push(
      redact(clip(`${path}${names.length > 0 ? ": " : ""}${[...new Set(names)].slice(0, 6).join(", ")}`, 200)),
    );
    size += lines.at(-1)?.length ?? 0;
  }
  return [...top, ...fitted(lines, room, sources.length, "source file")];
}
