import { extensionOf, isHandWritten, kindOf, nameOf, sourceText } from "../core/files";
import { escapeRegExp } from "../core/quote";
import { fieldsOf, parseLine, unique } from "../core/values";
import { CORE_ROLE, type Template } from "./library";

/** A part of a repository that one member can own. */
export interface OwnedArea {
  /** Empty for the repository's root. */
  folder: string;
  /** Whether it is only the files that lie directly in the folder. */
  isLoose: boolean;
  files: string[];
  role: string;
}

const MANIFEST =
  /^(package\.json|pyproject\.toml|requirements\.txt|setup\.(py|cfg)|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile|composer\.json|pubspec\.yaml|.*\.csproj)$/;
/** Folders that only group others. */
const CONTAINER = /^(packages|apps|services|crates|modules|libs|projects|internal|pkg|src|app|lib|main)$/i;
const MAX_DEPTH = 7;

const WORKSPACE_FILE = /^(pnpm-workspace\.yaml|go\.work|lerna\.json|nx\.json|turbo\.jsonc?|rush\.json)$/;
const WORKSPACE = /^\s*"workspaces"\s*:|^\[(tool\.uv\.)?workspace[\].]|<modules>/m;
/** An app of these kinds uses a web framework too, and may lie in a folder called `client`. */
const TELLING = ["mobile", "desktop", "docs"];

/** What a package needs only for its own tests, or only mentions, says nothing about what it is. */
function dependenciesIn(path: string, text: string): string {
  if (nameOf(path) !== "package.json") return text.replace(/\[dev-dependencies\][^[]*/g, "");
  const { dependencies, peerDependencies } = parseLine(text) ?? {};
  return Object.keys({ ...fieldsOf(dependencies), ...fieldsOf(peerDependencies) }).join("\n");
}

function roleByManifest(root: string, files: string[], templates: Template[], isTop = false): string | undefined {
  const manifests = files
    .filter((path) => MANIFEST.test(nameOf(path)))
    .map((path) => ({ path, text: sourceText(root, path) }));
  // A workspace's manifest lists what any of its members needs.
  if (manifests.some(({ text }) => WORKSPACE.test(text)) || (isTop && files.some((path) => WORKSPACE_FILE.test(path))))
    return undefined;
  const text = manifests.map((each) => dependenciesIn(each.path, each.text)).join("\n");
  const isUsed = (name: string): boolean =>
    new RegExp(`(?:^|["'/>.:]|^\\s+)${escapeRegExp(name)}(?![a-z\\d])`, "im").test(text);
  const users = templates.filter(({ uses }) => uses.some(isUsed));
  return (users.find(({ name }) => TELLING.includes(name)) ?? users[0])?.name;
}

function roleByEndings(all: string[], templates: Template[]): string | undefined {
  const code = all.filter((path) => kindOf(path) === "code");
  const files = code.length >= 3 ? code : all;
  const share = ({ endings }: Template): number =>
    files.filter((path) => endings.includes(extensionOf(path))).length / files.length;
  return templates.find((template) => share(template) > 0.5)?.name;
}

/** Cuts a repository into areas, going into folders that only group others or that hold most of the code. */
export function areasOf(root: string, all: string[], templates: Template[]): OwnedArea[] {
  const work = all.filter(isHandWritten);
  const codeIn = (files: string[]): number => files.filter((path) => kindOf(path) === "code").length;
  const named = (name: string): string | undefined =>
    templates.find(({ folders }) => folders.includes(name.toLowerCase()))?.name;

  function within(folder: string, files: string[], inherited: string, depth: number): OwnedArea[] {
    const start = folder ? folder.length + 1 : 0;
    const groups = Map.groupBy(files, (path) => path.slice(start, Math.max(start, path.indexOf("/", start))));
    const loose = groups.get("") ?? [];
    const own = roleByManifest(root, loose, templates, depth === 0) ?? inherited;
    const total = codeIn([...groups].flatMap(([name, held]) => (named(name) === "tester" ? [] : held)));
    return [...groups].flatMap(([name, held]): OwnedArea[] => {
      if (name === "") return folder || codeIn(held) > 0 ? [{ folder, isLoose: true, files: held, role: own }] : [];
      const path = folder ? `${folder}/${name}` : name;
      const direct = held.filter((file) => !file.includes("/", path.length + 1));
      const byManifest = roleByManifest(root, direct, templates);
      const isPackage = direct.some((file) => MANIFEST.test(nameOf(file)));
      const byName = named(name) ?? (isPackage ? named(name.replace(/^.*[-_.]/, "")) : undefined);
      if (!byName && name.startsWith(".")) return [];
      const isDominant = codeIn(held) > 0.6 * total && !(isPackage && groups.size > 2);
      const holdsPackages =
        !isPackage && held.some((file) => MANIFEST.test(file.slice(path.length + 1).replace(/^[^/]+\//, "")));
      const hasSubfolders = direct.length < held.length;
      const isWorthCutting = CONTAINER.test(name) || isDominant || holdsPackages;
      if (!byName && depth < MAX_DEPTH && hasSubfolders && isWorthCutting)
        return within(path, held, byManifest ?? own, depth + 1);
      const telling = byManifest && TELLING.includes(byManifest) ? byManifest : undefined;
      const role = telling ?? byName ?? byManifest ?? roleByEndings(held, templates) ?? (isPackage ? CORE_ROLE : own);
      return [{ folder: path, isLoose: false, files: held, role }];
    });
  }
  return within("", work, CORE_ROLE, 0);
}

export const escapeGlob = (path: string): string => path.replace(/[*?[\]{}!\\]/g, "\\$&");

/** The fewest globs for these areas: a folder whose areas are all among them becomes one. */
export function globsOf(owned: OwnedArea[], all: OwnedArea[]): string[] {
  const mine = new Set(owned);
  const shared = new Set(all.filter((area) => !mine.has(area)).flatMap(({ folder }) => ancestorsOf(folder)));
  const globs = owned.flatMap(({ folder, isLoose, files }) => {
    const whole = ancestorsOf(folder).find((ancestor) => !shared.has(ancestor));
    if (whole || !isLoose) return `${escapeGlob(whole ?? folder)}/**`;
    if (folder) return `${escapeGlob(folder)}/*`;
    return files.flatMap((path) => {
      if (kindOf(path) === "code") return `*.${extensionOf(path)}`;
      return MANIFEST.test(path) ? escapeGlob(path) : [];
    });
  });
  return unique(globs).sort();
}

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
export const ancestorsOf = (folder: string): string[] =>
  folder ? folder.split("/").map((_part, at, parts) => parts.slice(0, at + 1).join("/")) : [];
