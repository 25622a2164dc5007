import {
  extensionOf,
  folderOf,
  isAside,
  isHandWritten,
  isTest,
  kindOf,
  nameOf,
  sourceText,
  stemOf,
} from "../../core/files";
import { redact } from "../../core/redact";
import { clip, highestFirst, plural, unique } from "../../core/values";
import { isManifest, testCommand } from "../../steps/suites";
import { definitionsOf } from "../syntax/definitions";

const IMPORT =
  /^[ \t]*(?:import|from|use|using|require|#include|mod|(?:export|\}).{0,200} from|.{0,80}require\(|"[\w./-]+"$).{0,200}/gm;
const DEFINITION =
  /^(?: {0,4}(?=(?:public |pub |module |class ))|)(?:(?:export|default|pub\S*|public|abstract|final|static|async|sealed|data) )*(?:class|struct|enum|trait|interface|type|function|func|fn|fun|def|const|module|object) (\w{4,})/gm;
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
  for (const path of files)
    for (let folder = folderOf(path); folder; folder = folderOf(folder)) folders.getOrInsert(folder, []).push(path);
  type Folder = [name: string, paths: string[]];
  const isNested = (folder: string): boolean => folder.includes("/");
  const onlyHoldsTheNext = ([folder, paths]: Folder): boolean => {
    const [next] = (paths[0] ?? "").slice(folder.length + 1).split("/");
    return isNested(folder) && folders.get(`${folder}/${next}`)?.length === paths.length;
  };
  const isProductCode = (path: string): boolean => kindOf(path) === "code" && !isTest(path) && !isAside(path);
  const weightOf = ([folder, paths]: Folder): number =>
    paths.filter(isProductCode).length + (isNested(folder) ? 0 : files.length);
  const lineOf = ([folder, paths]: Folder): string => {
    const kinds = highestFirst(Map.groupBy(paths, extensionOf), ([, each]) => each.length).slice(0, 2);
    return `${folder}/ ${kinds.map(([extension, each]) => `${each.length} ${extension || "other"}`).join(", ")}`;
  };
  const telling = [...folders]
    .filter((folder) => !onlyHoldsTheNext(folder))
    .map((folder) => ({ folder, weight: weightOf(folder) }))
    .filter(({ weight }) => weight > 0);
  const lines = highestFirst(telling, ({ weight }) => weight).map(({ folder }) => lineOf(folder));
  return fitted(lines, characters, folders.size, "smaller folder").sort();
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

/** For each name, how many files mention it. */
function mentionsIn(texts: Map<string, string>): Map<string, number> {
  const mentions = new Map<string, number>();
  for (const text of texts.values())
    for (const name of new Set(text.match(/[A-Za-z_]\w{3,}/g))) mentions.set(name, (mentions.get(name) ?? 0) + 1);
  return mentions;
}

/** A plain word is mentioned by chance far more often than it is used. */
const useOf = (name: string, mentions: Map<string, number>): number =>
  ((mentions.get(name) ?? 1) - 1) * (/[A-Z_]/.test(name) ? 1 : 0.1);

/** Source files, by how many others import them or use what they define. Entry points, which nothing uses, come first. */
function byImportance(texts: Map<string, string>, mentions: Map<string, number>): string[] {
  const sources = [...texts.keys()];
  const importers = new Map<string, number>();
  for (const text of texts.values())
    for (const name of importsIn(text)) importers.set(name, (importers.get(name) ?? 0) + 1);
  const defined = new Map(
    [...texts].map(([path, text]) => [path, unique([...text.matchAll(DEFINITION)].map(([, name = ""]) => name))]),
  );
  const definers = Map.groupBy([...defined.values()].flat(), (name) => name);
  const namesakes = Map.groupBy(sources, stemOf);
  const scoreOf = (path: string): number => {
    const stem = stemOf(path);
    const bare = (importers.get(stem) ?? 0) / (namesakes.get(stem)?.length ?? 1);
    const qualified = importers.get(`${nameOf(folderOf(path.slice(0, path.lastIndexOf(stem) + 1)))}/${stem}`) ?? 0;
    const used = Math.hypot(
      ...(defined.get(path) ?? [])
        .slice(0, 500)
        .map((name) => useOf(name, mentions) / (definers.get(name)?.length ?? 1) ** 2),
    );
    const entry = ENTRY.test(stem) ? sources.length / 2 ** path.split("/").length : 0;
    return (
      (0.1 + bare + qualified + used + entry) *
      Math.log(1 + (texts.get(path)?.length ?? 0) / 500) *
      (isAside(path) ? 0.05 : 1)
    );
  };
  return highestFirst(sources, scoreOf);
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
    ...folderLines(files, characters / 5),
    "## Most used files, and what they define",
  ];
  const room = characters - top.join("\n").length;
  const lines: string[] = [];
  let size = 0;
  const texts = new Map(sources.map((path) => [path, sourceText(root, path)]));
  const mentions = mentionsIn(texts);
  for (const path of byImportance(texts, mentions)) {
    if (size > room) break;
    const definitions = ((await definitionsOf(path, texts.get(path) ?? "")) ?? []).filter(
      ({ depth, name }) => depth <= Number(/\.(rb|cc|cpp|hpp)$/.test(path)) && /^[A-Za-z]\w*$/.test(name),
    );
    const names = definitions
      .sort((a, b) => useOf(b.name, mentions) - useOf(a.name, mentions) || b.end - b.start - (a.end - a.start))
      .map(({ name }) => name);
    lines.push(redact(clip(`${path}${names.length > 0 ? ": " : ""}${unique(names).slice(0, 6).join(", ")}`, 200)));
    size += lines.at(-1)?.length ?? 0;
  }
  return [...top, ...fitted(lines, room, sources.length, "source file")];
}
