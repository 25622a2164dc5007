import type { Rule } from "../call";
import { lookUp, type Table } from "./rules";

export { runScript as unlistedProgram } from "./scripts";

/** The commonest programs come first, since a table is loaded only when a search reaches it. */
const TABLES: (() => Table)[] = [
  () => (require("./readers") as typeof import("./readers")).READERS,
  () => (require("./git") as typeof import("./git")).GIT,
  () => (require("./files") as typeof import("./files")).FILE_COMMANDS,
  () => (require("./editors") as typeof import("./editors")).EDITORS,
  () => (require("./wrappers") as typeof import("./wrappers")).WRAPPERS,
  () => (require("./interpreters") as typeof import("./interpreters")).INTERPRETERS,
  () => (require("./packages") as typeof import("./packages")).PACKAGE_MANAGERS,
  () => (require("./own") as typeof import("./own")).OWN_COMMANDS,
  () => (require("./forges") as typeof import("./forges")).FORGES,
  () => (require("./build") as typeof import("./build")).BUILD_TOOLS,
  () => (require("./formatters") as typeof import("./formatters")).FORMATTERS,
  () => (require("./archivers") as typeof import("./archivers")).ARCHIVERS,
  () => (require("./network") as typeof import("./network")).NETWORK,
  () => (require("./machine") as typeof import("./machine")).MACHINE,
  () => (require("./containers") as typeof import("./containers")).CONTAINERS,
  () => (require("./databases") as typeof import("./databases")).DATABASES,
  () => (require("./generators") as typeof import("./generators")).GENERATORS,
  () => (require("./cloud") as typeof import("./cloud")).CLOUD,
  () => (require("./azure") as typeof import("./azure")).AZURE,
];

/** `/usr/bin/Python3.11.exe` is `python`. Case is dropped because macOS and Windows ignore it. */
export const programName = (path: string): string =>
  path
    .slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat)$/, "")
    .replace(/^(python|pypy|pip|ruby|perl|php|gcc|g\+\+|clang|clang\+\+|clang-format|clang-tidy)-?[\d.]+$/, "$1");

const found = new Map<string, Rule | undefined>();

export function ruleFor(name: string): Rule | undefined {
  const search = (rule: Rule | undefined, table: () => Table): Rule | undefined => rule ?? lookUp(table(), name);
  if (!found.has(name)) found.set(name, TABLES.reduce(search, undefined));
  return found.get(name);
}
