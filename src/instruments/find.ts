import { join } from "node:path";
import { UserError } from "../core/errors";
import { isHandWritten, isTest, kindOf, sourceText, stemOf } from "../core/files";
import { runGit, splitNul, tryGit } from "../core/git";
import { type Machine, repositoryFolder } from "../core/machine";
import { escapeRegExp } from "../core/quote";
import { findRepository, isCheckout, isInside } from "../core/read";
import { redact } from "../core/redact";
import { clip, lowestFirst, sumOf } from "../core/values";
import { cachedDefinitions } from "./syntax/cache";
import { type Definition, enclosing } from "./syntax/definitions";

const SHOWN = { files: 25, definitions: 12, uses: 40, usesInFile: 8 };

export interface Mention {
  path: string;
  line: number;
  text: string;
  /** The definition that it is, or lies in. */
  within: { path: string; start: number; end: number } | null;
}

export interface Found {
  name: string;
  definitions: Mention[];
  uses: Mention[];
  omitted: number;
}

type Hit = Omit<Mention, "within">;

/** Git cannot search submodules and untracked files at once, so each submodule is searched on its own. */
function searchAll(root: string, words: string[]): Hit[] {
  const settings = splitNul(tryGit(root, "config", "-z", "--file=.gitmodules", "--get-regexp", String.raw`\.path$`));
  const submodules = settings
    .map((setting) => setting.slice(setting.indexOf("\n") + 1))
    .filter((path) => isInside(root, join(root, path)) && path !== "." && isCheckout(join(root, path)));
  const within = (folder: string): Hit[] =>
    searchAll(join(root, folder), words).map((hit) => ({ ...hit, path: `${folder}/${hit.path}` }));
  return [...search(root, words), ...submodules.flatMap(within)];
}

function search(root: string, words: string[]): Hit[] {
  const where = findRepository(root) ? ["--untracked"] : ["--no-index"];
  const { status, stdout, stderr } = runGit(root, [
    "grep",
    "-InwzF",
    "--no-color",
    "--no-column",
    "--no-recurse-submodules",
    ...where,
    ...words.flatMap((word) => ["-e", word]),
  ]);
  if (status !== 0 && status !== 1) throw new UserError(`git grep failed: ${stderr}`);
  return [...stdout.toString().matchAll(/([^\0\n]+)\0(\d+)\0(.{0,2000}).*/g)].map(([, path = "", line, text = ""]) => ({
    path,
    line: Number(line),
    text,
  }));
}

/** A field, a constant or an enum's member, which outlines leave out. It is declared outside any function. */
function declaresMember(text: string, word: string, holder: Definition | undefined): boolean {
  if (new RegExp(`^\\s*(attr_\\w+ .*:|#\\s*define +)${word}\\b`).test(text)) return true;
  const declaration = `^\\s*([\\w<>[\\]*&?:.,]+ +)*[$#*&]?${word}[?!]?\\s*(=(?!=)|[:,;]|$)|^\\s*${word}( +[\\w*[]|\\(.*\\)[,;]$)`;
  return Boolean(holder?.isType) && new RegExp(declaration).test(text.slice(0, 200));
}

/** Product code first, and in that the files that seem to define the name, since only so many are parsed. */
function byPromise(hits: Hit[], word: string, owner: string): [string, Hit[]][] {
  const defining = new RegExp(
    `(\\b(def|class|function|func|fn|fun|struct|enum|trait|interface|type|const|module)\\b[^=]*|^\\s*(\\w[\\w<>\\[\\]*&:, ]* \\**)?)\\b${word}\\b.*[{:]\\s*$|^${word} *=`,
  );
  const weightOf = ([path, own]: [string, Hit[]]): number =>
    Number(kindOf(path) !== "code") * 4 +
    Number(!own.some(({ text }) => defining.test(text.slice(0, 200)))) * 2 +
    Number(isTest(path)) * 1.5 -
    Number(stemOf(path).replace(/[_-]/g, "").toLowerCase() === owner.toLowerCase()) * 2;
  const files = [...Map.groupBy(hits, ({ path }) => path)].filter(([path]) => isHandWritten(path));
  return lowestFirst(files, weightOf);
}

/** A name may be qualified, as in `Cart.total`. That narrows its definitions, and not its uses. */
export async function findNames(root: string, names: string[], machine: Machine): Promise<Found[]> {
  const cache = repositoryFolder(machine, "cache", root);
  const dotted = (name: string): string => name.replace(/::|#|->/g, ".").replace(/\(\)$/, "");
  const wordOf = (name: string): string => dotted(name).split(".").findLast(Boolean) ?? name;
  const hits = searchAll(root, names.map(wordOf));
  const results: Found[] = [];
  for (const name of names) {
    const word = wordOf(name);
    const pattern = new RegExp(`(?<!\\w)${escapeRegExp(word)}(?!\\w)`);
    const files = byPromise(
      hits.filter(({ text }) => pattern.test(text)),
      escapeRegExp(word),
      dotted(name).split(".").at(-2) ?? word,
    );
    const isMeant = (path: string): boolean => `.${path}`.endsWith(`.${dotted(name)}`);
    const definitions: Mention[] = [];
    const uses: Mention[] = [];
    for (const [path, own] of files.slice(0, SHOWN.files)) {
      const known = await cachedDefinitions(path, sourceText(root, path), cache);
      let shown = 0;
      for (const { line, text } of own) {
        const whole = known.find((each) => each.line === line && isMeant(each.path));
        const holder = whole ?? enclosing(known, line);
        const defined =
          whole ||
          (holder?.line !== line &&
            isMeant(`${holder?.path}.${word}`) &&
            declaresMember(text, escapeRegExp(word), holder));
        const list = defined ? definitions : uses;
        if (defined ? list.length >= SHOWN.definitions : list.length >= SHOWN.uses || ++shown > SHOWN.usesInFile)
          continue;
        const within = holder ? { path: holder.path, start: holder.start, end: holder.end } : null;
        list.push({ path, line, text: clip(redact(text.trim(), kindOf(path) === "code"), 140), within });
      }
    }
    const total = sumOf(files, ([, own]) => own.length);
    results.push({ name, definitions, uses, omitted: total - definitions.length - uses.length });
  }
  return results;
}
