import { tryGit } from "../../core/git";
import { findRepository } from "../../core/read";
import { isDefaultBranch } from "../../core/repository";
import type { Call } from "../call";
import { UNKNOWN } from "../effects";
import { nativePath } from "../zones";

const bare = (ref: string): string => ref.replace(/^\+?(refs\/)?(heads\/)?/, "");

export function isMainBranch(call: Call, name: string): boolean {
  const folder = nativePath(call.path("."));
  return isDefaultBranch(findRepository(folder) ?? folder, bare(name));
}

/** The remote's branches that a push would reach. Git's settings can send a branch to another name. */
function pushedBranches(call: Call, refspecs: string[], onlyTags: boolean): string[] {
  const { switched, gitSettings } = call.site.analysis;
  const ask = (...args: string[]): string => tryGit(nativePath(call.path(".")), ...args)?.trim() ?? "";
  const stored = ask("config", "--get-regexp", String.raw`^(push\.default|remote\..*\.push|branch\..*\.merge)$`).split(
    "\n",
  );
  const settings = [...stored.map((line) => line.split(" ")), ...gitSettings.map((line) => line.split("="))];
  const valuesOf = (key: RegExp | string): string[] =>
    settings.flatMap(([name = "", value = ""]) =>
      (typeof key === "string" ? name === key : key.test(name)) ? value : [],
    );
  const mode = valuesOf(/^push\.default$/i).at(-1) ?? "simple";
  const mappings = valuesOf(/^remote\..*\.push$/);
  const current = (): string => switched?.branch ?? ask("branch", "--show-current");
  const upstreamOf = (branch: string): string =>
    (switched?.branch === branch && switched.from?.replace(/^[^/]+\//, "")) ||
    (valuesOf(`branch.${branch}.merge`).at(-1) ?? branch);
  const byDefault = (): string[] => (mappings.length > 0 ? mappings : [mode === "matching" ? "*" : current()]);
  const given = refspecs.length > 0 || onlyTags ? refspecs : byDefault();
  return given.map((refspec) => {
    if (refspec.includes(":")) return refspec.replace(/.*:/, "");
    if (refspec === "HEAD" || refspec === "@") return current();
    const branch = refspec === UNKNOWN ? current() : bare(refspec);
    const mapped = mappings.map((each) => each.split(":")).find(([from = ""]) => bare(from) === branch)?.[1];
    return mapped ?? (/^(upstream|tracking)$/.test(mode) ? upstreamOf(branch) : branch);
  });
}

export function push(call: Call): void {
  const options = call.options("-o --push-option --repo");
  const forces = options.has("-f --force --force-with-lease --force-if-includes --mirror -d --delete --prune");
  if (forces || options.operands.some((refspec) => /^[+:]/.test(refspec))) return call.does("force-push");
  if (options.has("-n --dry-run")) return call.does("run");
  const merges =
    options.has("--all --branches") ||
    options.values("-o --push-option").some((option) => /merge_when|auto_merge/.test(option)) ||
    pushedBranches(call, options.operands.slice(1), options.has("--tags")).some(
      (branch) => bare(branch) === "*" || isMainBranch(call, branch),
    );
  if (merges) return call.does("merge");
  call.does(/^(heroku|dokku)$/.test(options.operands[0] ?? "") ? "remote" : "push");
}
