import { isVendored, nameOf } from "../../core/files";

export interface Frame {
  path: string;
  line: number;
}

const PYTHON = /File "([^"]+)", line (\d+)/;
const JVM = /\bat (?:[\w.@-]*\/+)*([\w$.]+)\.[^.(\s]+\(([\w$-]+\.\w+):(\d+)\)/;
const LOCATIONS = [
  PYTHON,
  /\bat (?:async |new )?(?:[^()]*? \()?(?:file:\/\/|webpack[\w-]*:\/+)?((?:[a-z]:)?[^:]*?[\\/][^:]*?\.\w+)(?:\?[^\s:]*)?:(\d+)/i, // V8 and Rust, whose paths may hold spaces and brackets
  /^\s*(?:from |❯ (?:\w\S* )??|--> |#\d+ |\S*@)?((?:[a-z]:)?[\w./\\][^:'"]*?[\\/][^:'"]*?\.\w+)(?::|\()(\d+)/i, // A line that is one location
  / in (.+?\.\w+)(?::line | on line )(\d+)/, // .NET, PHP
  /(?:^|[\s'"])([^\s'"]+\.\w+)\((\d+)(?:,\d+)?\)/, // PHP, MSBuild, tsc
  /(?:^|[\s('"[@])([^\s('"[]+\.[a-zA-Z]\w*)(?:\?[^\s:]*)?(?::\[?|#L)(\d+)/, // JavaScript, Go, Rust, Ruby, compilers, links
];
const RUNTIME =
  /^(node:|<|internal\/)|\/rustc\/|\/\.(cargo|rustup)\/|\/go\/(pkg\/mod|src\/(runtime|testing))\/|\/gems\/|\/lib\/(ruby|python[\d.]*)\//i;

/** Finds the repository's file for a path from another machine, by the longest ending that they share. */
export class PathMap {
  private readonly byName: Map<string, string[]>;

  constructor(files: string[]) {
    this.byName = Map.groupBy(files, (file) => nameOf(file).toLowerCase());
  }

  find(foreign: string): string | undefined {
    const path = foreign.replaceAll("\\", "/").replace(/%(20|5B|5D|28|29)/gi, decodeURIComponent);
    const parts = path
      .toLowerCase()
      .split("/")
      .filter((part) => part && part !== ".")
      .reverse();
    const matches = (this.byName.get(parts[0] ?? "") ?? []).map((file) => {
      const own = file.toLowerCase().split("/").reverse();
      const differs = own.findIndex((part, at) => part !== parts[at]);
      return { file, shared: differs < 0 ? own.length : differs, isWhole: differs < 0 };
    });
    const [best, next] = matches.sort((a, b) => b.shared - a.shared || Number(b.isWhole) - Number(a.isWhole));
    if (!best || (next?.shared === best.shared && !best.isWhole)) return undefined;
    // An installed copy of this very project counts, but only if all of the path below the packages folder agrees.
    const installed = /.*\/(?:site-packages|dist-packages|node_modules)\/(.+)/.exec(`/${path}`)?.[1];
    if (installed) return best.shared >= Math.max(2, installed.split("/").length) ? best.file : undefined;
    if (RUNTIME.test(path) || isVendored(path)) return undefined;
    return best.isWhole || best.shared > 1 || parts.length === 1 ? best.file : undefined;
  }
}

/** A line may be read in several ways. The first that names a file of the repository counts. */
function locationIn(line: string, paths: PathMap): [path: string, line: string] | undefined {
  if (!/\d/.test(line)) return undefined;
  const [, type, file = "", number = ""] = JVM.exec(line) ?? [];
  if (type) return [[...type.split(".").slice(0, -1), file].join("/"), number];
  const readings = LOCATIONS.flatMap((pattern) => [pattern.exec(line) ?? []]).flatMap(
    ([, path, at = ""]): [string, string][] => (path ? [[path, at]] : []),
  );
  return readings.find(([path]) => paths.find(path)) ?? readings.at(-1);
}

/** A trace's frames that lie in the repository, the one nearest to the failure first. */
export function framesIn(text: string, paths: PathMap): Frame[] {
  const inward: Frame[] = [];
  const outward: Frame[] = [];
  for (const whole of text.split("\n")) {
    const line = whole.slice(0, 500);
    const [foreign, number] = locationIn(line, paths) ?? [];
    const path = foreign && paths.find(foreign);
    if (path) (PYTHON.test(line) || path.endsWith(".py") ? inward : outward).push({ path, line: Number(number) });
  }
  return [
    ...new Map([...inward.reverse(), ...outward].map((frame) => [`${frame.path}:${frame.line}`, frame])).values(),
  ];
}

/** The report without its frames' paths, whose folder names would match half the repository, and without others' frames. */
export const withoutLocations = (text: string, paths: PathMap): string =>
  text.replace(/^.*[/\\].*$/gm, (line) => {
    const [foreign] = locationIn(line.slice(0, 500), paths) ?? [];
    if (!foreign) return line;
    const isOthers = !paths.find(foreign) && (isVendored(foreign.replaceAll("\\", "/")) || RUNTIME.test(foreign));
    return isOthers && /^\s*(at |File |from |#\d)/.test(line)
      ? ""
      : line.replace(foreign, "").replace(/thread '[^']*' panicked/, "");
  });

/** The files that a report names outside its traces and imports, as a path or as a dotted module. */
export function namedIn(report: string, paths: PathMap, extensions: string[]): Set<string> {
  const prose = report.slice(0, 50_000).replace(/^\s*(File "|at |from \S+ import |import ).*/gm, "");
  const mentions = new Set(prose.match(/[\w-]{1,80}(?:(?:[./\\]|::)[\w-]{1,80}){1,20}/g));
  const asModule = (parts: string[]): string | undefined => {
    if (parts.length < 2) return undefined;
    const file = extensions.map((extension) => paths.find(`${parts.join("/")}.${extension}`)).find(Boolean);
    return file ?? asModule(parts.slice(0, -1));
  };
  return new Set([...mentions].flatMap((mention) => paths.find(mention) ?? asModule(mention.split(/[./\\]|::/)) ?? []));
}
