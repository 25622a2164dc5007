import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { quoteShell } from "../core/quote";
import { isInside, realPath } from "../core/read";
import { ALLOW_SETTING } from "./index";
import type { Walls } from "./walls";
import { areaAround, isVisible, resolvedAreas } from "./walls";

const CANNOT_WRITE = /EROFS|Read-only file system|Operation not permitted|EPERM/i;
const CANNOT_FIND = /ENOENT|No such file|not found|does not exist|Cannot (find|connect)|FileNotFound/i;
const NO_NETWORK =
  /ENETUNREACH|Network is unreachable|EAI_AGAIN|Temporary failure in name resolution|Could not resolve host|ECONNREFUSED|Connection refused/i;
const PATH = /(?<![\w.:/])(?:unix:\/\/)?(\/[\w@%+.,/-]*[\w-])/g;

const allowing = (what: string): string => `\`git config --add ${ALLOW_SETTING} ${quoteShell(what)}\` would allow that`;

/** What the fence refused, if a failure's words show that, with the setting that would allow it. */
export function refusalIn(text: string, walls: Walls, copy: string): string | undefined {
  const areas = resolvedAreas(walls.areas);
  for (const line of text.split("\n").map((each) => each.slice(0, 1000))) {
    const isWrite = CANNOT_WRITE.test(line);
    const named =
      isWrite || CANNOT_FIND.test(line) ? [...line.matchAll(PATH)].map(([, path = ""]) => realPath(path)) : [];
    // A path in the copy may be a link that leaves it.
    const relative = isWrite
      ? [...line.matchAll(/['"‘]([\w.][\w./-]*)['"’]/g)].map(([, path]) => realPath(`${copy}/${path}`))
      : [];
    const written = [...named, ...relative].find(
      (path) =>
        isWrite &&
        areaAround(path, areas)?.access !== "write" &&
        !isInside(copy, path) &&
        !/^\/(usr|bin|lib)\b/.test(path),
    );
    if (written) return `the fence kept it from writing ${written}; ${allowing(dirname(written))}`;
    const hidden = named.find((path) => !isVisible(path, areas) && existsSync(path) && !isInside(path, copy));
    if (hidden) return `the fence hid ${hidden} from it; ${allowing(hidden)}`;
    if (!walls.hasNetwork && NO_NETWORK.test(line)) return `the fence kept it off the network; ${allowing("network")}`;
  }
  return undefined;
}
