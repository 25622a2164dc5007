import type { Rule } from "../call";
import { ARCHIVERS } from "./archivers";
import { BUILD_TOOLS } from "./build";
import { EDITORS } from "./editors";
import { FILE_COMMANDS } from "./files";
import { FORGES } from "./forges";
import { FORMATTERS } from "./formatters";
import { GIT } from "./git";
import { INTERPRETERS } from "./interpreters";
import { NETWORK } from "./network";
import { OWN_COMMANDS } from "./own";
import { PACKAGE_MANAGERS } from "./packages";
import { READERS } from "./readers";
import { lookUp } from "./rules";
import { SERVICES } from "./services";
import { WRAPPERS } from "./wrappers";

export { runScript as unlistedProgram } from "./scripts";

const TABLES = [
  READERS,
  GIT,
  FILE_COMMANDS,
  EDITORS,
  WRAPPERS,
  INTERPRETERS,
  PACKAGE_MANAGERS,
  OWN_COMMANDS,
  FORGES,
  BUILD_TOOLS,
  FORMATTERS,
  ARCHIVERS,
  NETWORK,
  SERVICES,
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
  if (!found.has(name))
    found.set(
      name,
      TABLES.reduce((rule: Rule | undefined, table) => rule ?? lookUp(table, name), undefined),
    );
  return found.get(name);
}
