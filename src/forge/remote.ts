import { existsSync } from "node:fs";
import { join } from "node:path";
import { tryGit } from "../core/git";

export type ForgeId = "github" | "gitlab" | "azure";

/** A project on a forge. For Azure DevOps, `origin` includes the organisation. */
export interface ForgeProject {
  forge: ForgeId;
  origin: string;
  path: string;
}

/** An issue or a work item, a pull or merge request, one job, or a whole run of jobs. */
export interface Link extends ForgeProject {
  kind: "issue" | "pull request" | "job" | "run";
  number: string;
  /** Which try of a run. */
  attempt?: string | undefined;
}

const AZURE = String.raw`(https?://(?:[^/]+/[^/]+(?<=dev\.azure\.com/[^/]+)|[^/]+\.visualstudio\.com|.+?))/([^/]+)`;

const LINKS: [pattern: RegExp, forge: ForgeId, kind: Link["kind"]][] = [
  [/^(https?:\/\/[^/]+)\/(.+)\/-\/(?:issues|work_items)\/(\d+)/, "gitlab", "issue"],
  [/^(https?:\/\/[^/]+)\/(.+)\/-\/merge_requests\/(\d+)/, "gitlab", "pull request"],
  [/^(https?:\/\/[^/]+)\/(.+)\/-\/jobs\/(\d+)/, "gitlab", "job"],
  [/^(https?:\/\/[^/]+)\/(.+)\/-\/pipelines\/(\d+)/, "gitlab", "run"],
  [new RegExp(`^${AZURE}/_workitems/edit/(\\d+)`), "azure", "issue"],
  [new RegExp(`^${AZURE}/_build/results\\?.*?\\bbuildId=(\\d+)`), "azure", "run"],
  [/^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/issues\/(\d+)/, "github", "issue"],
  [/^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/pull\/(\d+)/, "github", "pull request"],
  [/^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/(?:actions\/runs\/\d+\/jobs?|runs)\/(\d+)/, "github", "job"],
  [/^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/actions\/runs\/(\d+)(?:\/attempts\/(\d+))?/, "github", "run"],
];

export function linkIn(url: string): Link | undefined {
  for (const [pattern, forge, kind] of LINKS) {
    const [, origin, path = "", number = "", attempt] = pattern.exec(url) ?? [];
    if (origin)
      return { forge, kind, origin: origin.replace(/\/\/www\.(?=git(hub|lab)\.com$)/, "//"), path, number, attempt };
  }
  return undefined;
}

/** Forges that we have no client for. */
const OTHER_FORGES = /^(bitbucket\.org|codeberg\.org|git\.sr\.ht|gitea\.com)$/;

/** The host behind an alias in the user's SSH config. `ssh -G` only prints that config. */
function hostBehind(alias: string): string {
  const ssh = /^\w[\w.-]*$/.test(alias) && Bun.which("ssh");
  const printed = ssh ? Bun.spawnSync([ssh, "-G", alias], { timeout: 5000 }).stdout.toString() : "";
  return /^hostname (\S+)/m.exec(printed)?.[1] ?? alias;
}

/** A self-managed GitLab need not say so in its name, so its CI file counts too. */
export function projectOf(
  url: string,
  hasGitLabFile = false,
  resolve = (alias: string): string => alias,
): ForgeProject | undefined {
  const [, scheme = "https", named, port = "", rest = ""] =
    /^(?:(https?):\/\/|\w+:\/\/|(?=[^/]+:))(?:[^@/]+@)?([^:/]{2,})(:\d+(?=\/))?[:/](.+?)(?:\.git)?\/*$/.exec(
      url.trim(),
    ) ?? [];
  if (!named || OTHER_FORGES.test(named)) return undefined;
  const isWeb = /^http/.test(url);
  // A real name may lead to an address for SSH alone, so only what cannot be a real name is looked up.
  const host = isWeb || (/\.[a-z]+$/i.test(named) && !/^git(hub|lab)\.com./.test(named)) ? named : resolve(named);
  const origin = `${scheme}://${host.replace(/^(alt)?ssh\./, "")}${isWeb ? port : ""}`;
  const [, organisation, project] = /^v3\/([^/]+)\/([^/]+)\//.exec(rest) ?? [];
  if (project) return { forge: "azure", origin: `https://dev.azure.com/${organisation}`, path: project };
  const [, collection = "", name] = /^(?:(.*)\/)?([^/]+)\/_git\//.exec(rest) ?? [];
  if (name) return { forge: "azure", origin: collection ? `${origin}/${collection}` : origin, path: name };
  const isGitLab = /gitlab/.test(host) || rest.split("/").length > 2 || (hasGitLabFile && !/github/.test(host));
  return { forge: isGitLab ? "gitlab" : "github", origin, path: rest };
}

export interface Remote {
  name: string;
  project: ForgeProject;
}

/** The remotes that are on a forge. One whose address git rewrites to a local mirror is known by the address as it was set. */
export function remotesOf(checkout: string): Remote[] {
  const hasGitLabFile = existsSync(join(checkout, ".gitlab-ci.yml"));
  const names = tryGit(checkout, "remote")?.split("\n").filter(Boolean) ?? [];
  return names.flatMap((name) => {
    const urls = [tryGit(checkout, "remote", "get-url", "--", name), tryGit(checkout, "config", `remote.${name}.url`)];
    const project = urls
      .values()
      .map((url) => projectOf(url ?? "", hasGitLabFile, hostBehind))
      .find(Boolean);
    return project ? { name, project } : [];
  });
}

/** Where this checkout's issues and pull requests live. In a fork, that is upstream. */
export function baseRemoteOf(checkout: string): Remote | undefined {
  const remotes = remotesOf(checkout);
  return ["upstream", "origin"].flatMap((name) => remotes.filter((each) => each.name === name))[0] ?? remotes[0];
}

export const remoteOf = (checkout: string): ForgeProject | undefined => baseRemoteOf(checkout)?.project;
