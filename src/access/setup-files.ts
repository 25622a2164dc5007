import { HOST_IDS } from "../core/host-ids";
import { escapeRegExp } from "../core/quote";
import { REGISTRY } from "../hosts/registry";

// The files that make the guard run, in a repository or a home. Memory is left open, since agents keep it.

const OURS = String.raw`\.away-team(?!/(memory|worktrees)\b)(/|$)|(\.config|\.local/(share|state))/away-team(/|$)`;
const RENDERED = ["agents/away-team*", "hooks/away-team*", "skills/away-team*"];

const patternOf = (glob: string): string => `${glob.split("*").map(escapeRegExp).join("[^/]*")}(/|$)`;

function buildPatterns(): { file: RegExp; holder: RegExp } {
  const wires = HOST_IDS.map((id) => REGISTRY[id].wire());
  const files = wires.flatMap(({ settingsFolders, setupFiles }) =>
    [...RENDERED, ...setupFiles].flatMap((glob) =>
      glob.startsWith("/") ? glob.slice(1) : settingsFolders.map((folder) => `${folder}/${glob}`),
    ),
  );
  const folders = wires.flatMap(({ settingsFolders }) => settingsFolders.map(escapeRegExp));
  return {
    file: new RegExp(`(^|/)(${[OURS, ...files.map(patternOf)].join("|")})`, "i"),
    holder: new RegExp(String.raw`(^|/)(${folders.join("|")})(/(agents|hooks|plugins))?(/\*)?/?$`, "i"),
  };
}

let patterns: ReturnType<typeof buildPatterns> | undefined;

/** `removes` also counts a folder that holds such files. */
export function isSetupFile(path: string, removes: boolean): boolean {
  patterns ??= buildPatterns();
  return patterns.file.test(path) || (removes && patterns.holder.test(path));
}
