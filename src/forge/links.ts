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

const HOST = "(https?://[^/]+)";
const GITLAB = `${HOST}/(.+)/-`;
const GITHUB = String.raw`${HOST}/([\w.-]+/[\w.-]+)`;
/** The organisation is part of the origin: in the path, in the host's name, or on a server of one's own a collection. */
const AZURE = String.raw`(https?://(?:dev\.azure\.com/[^/]+|.+?))/([^/]+)`;

/** Each pattern's groups are the origin, the project's path, the number, and any attempt. */
const LINKS: [pattern: string, forge: ForgeId, kind: Link["kind"]][] = [
  [String.raw`${GITLAB}/(?:issues|work_items)/(\d+)`, "gitlab", "issue"],
  [String.raw`${GITLAB}/merge_requests/(\d+)`, "gitlab", "pull request"],
  [String.raw`${GITLAB}/jobs/(\d+)`, "gitlab", "job"],
  [String.raw`${GITLAB}/pipelines/(\d+)`, "gitlab", "run"],
  [String.raw`${AZURE}/_workitems/edit/(\d+)`, "azure", "issue"],
  [String.raw`${AZURE}/_build/results\?.*?\bbuildId=(\d+)`, "azure", "run"],
  [String.raw`${GITHUB}/issues/(\d+)`, "github", "issue"],
  [String.raw`${GITHUB}/pull/(\d+)`, "github", "pull request"],
  [String.raw`${GITHUB}/(?:actions/runs/\d+/jobs?|runs)/(\d+)`, "github", "job"],
  [String.raw`${GITHUB}/actions/runs/(\d+)(?:/attempts/(\d+))?`, "github", "run"],
];

export function linkIn(given: string): Link | undefined {
  const url = given.replace(/\/\/www\.(?=git(hub|lab)\.com\/)/, "//");
  for (const [pattern, forge, kind] of LINKS) {
    const [, origin, path, number, attempt] = new RegExp(`^${pattern}`).exec(url) ?? [];
    if (origin && path && number) return { forge, kind, origin, path, number, attempt };
  }
  return undefined;
}

/** Forges that we have no client for. */
const OTHER_FORGES = /^(bitbucket\.org|codeberg\.org|git\.sr\.ht|gitea\.com)$/;

/** A self-managed GitLab need not say so in its name, so its CI file counts too. `resolve` looks up an SSH alias. */
export function projectOf(
  url: string,
  hasGitLabFile: boolean,
  resolve: (alias: string) => string,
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
