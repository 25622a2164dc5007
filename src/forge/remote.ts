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

/** An issue or a work item, one job, or a whole run of jobs. */
export interface Link extends ForgeProject {
  kind: "issue" | "job" | "run";
  number: string;
}

const AZURE = String.raw`(https?://(?:[^/]+/[^/]+(?<=dev\.azure\.com/[^/]+)|[^/]+\.visualstudio\.com|.+?))/([^/]+)`;

const LINKS: [pattern: RegExp, forge: ForgeId, kind: Link["kind"]][] = [
  [/^(https?:\/\/[^/]+)\/(.+)\/-\/(?:issues|work_items)\/(\d+)/, "gitlab", "issue"],
  [/^(https?:\/\/[^/]+)\/(.+)\/-\/jobs\/(\d+)/, "gitlab", "job"],
  [/^(https?:\/\/[^/]+)\/(.+)\/-\/pipelines\/(\d+)/, "gitlab", "run"],
  [new RegExp(`^${AZURE}/_workitems/edit/(\\d+)`), "azure", "issue"],
  [new RegExp(`^${AZURE}/_build/results\\?.*?\\bbuildId=(\\d+)`), "azure", "run"],
  [/^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(\d+)/, "github", "issue"],
  [/^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/(?:actions\/runs\/\d+\/jobs?|runs)\/(\d+)/, "github", "job"],
  [/^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/actions\/runs\/(\d+)/, "github", "run"],
];

export function linkIn(url: string): Link | undefined {
  for (const [pattern, forge, kind] of LINKS) {
    const [, origin, path = "", number = ""] = pattern.exec(url) ?? [];
    if (origin) return { forge, kind, origin, path, number };
  }
  return undefined;
}

/** A self-managed GitLab need not say so in its name, so its CI file counts too. */
export function projectOf(url: string, hasGitLabFile = false): ForgeProject | undefined {
  const [, scheme = "https", host, port = "", rest = ""] =
    /^(?:(https?):\/\/|\w+:\/\/|(?=[^/]+:))(?:[^@/]+@)?([^:/]{2,})(:\d+(?=\/))?[:/](.+?)(?:\.git)?\/*$/.exec(
      url.trim(),
    ) ?? [];
  if (!host) return undefined;
  const origin = `${scheme}://${host.replace(/^(alt)?ssh\./, "")}${/^http/.test(url) ? port : ""}`;
  const [, organisation, project] = /^v3\/([^/]+)\/([^/]+)\//.exec(rest) ?? [];
  if (project) return { forge: "azure", origin: `https://dev.azure.com/${organisation}`, path: project };
  const [, collection = "", name] = /^(?:(.*)\/)?([^/]+)\/_git\//.exec(rest) ?? [];
  if (name) return { forge: "azure", origin: collection ? `${origin}/${collection}` : origin, path: name };
  const isGitLab = /gitlab/.test(host) || rest.split("/").length > 2 || (hasGitLabFile && !/github/.test(host));
  return { forge: isGitLab ? "gitlab" : "github", origin, path: rest };
}

/** Where this checkout's issues and pull requests live. In a fork, that is upstream. */
export function remoteOf(checkout: string): ForgeProject | undefined {
  const remotes = tryGit(checkout, "remote")?.split("\n").filter(Boolean) ?? [];
  const name = ["upstream", "origin"].find((each) => remotes.includes(each)) ?? remotes[0];
  const url = name && tryGit(checkout, "remote", "get-url", "--", name);
  return url ? projectOf(url, existsSync(join(checkout, ".gitlab-ci.yml"))) : undefined;
}
