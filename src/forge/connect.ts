import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { findProgram } from "../core/process";
import { NO_TOKENS } from "../fence/keys";
import { AzureDevOps } from "./azure";
import { ForgeClient, type Patience } from "./client";
import type { Forge, ForgeReader } from "./forge";
import { GitHub } from "./github";
import { GitLab } from "./gitlab";
import type { ForgeProject } from "./links";
import { remotesOf } from "./remote";

const hostOf = (address: string): string => address.replace(/^\w+:\/\/|\/.*$/g, "").toLowerCase();

/** Whether the user works with this host: it has one of their remotes, or is the one that their tool is set to. */
export function isOwnHost({ forge, origin }: ForgeProject, checkout: string, { env }: Machine): boolean {
  const usual = { github: env.GH_HOST || "github.com", gitlab: env.GITLAB_HOST || "gitlab.com", azure: undefined }[
    forge
  ];
  const remotes = remotesOf(checkout).map(({ project }) => project.origin);
  // gh keeps the token for github.com apart from that for any other host.
  const own = [...remotes, usual ?? [], forge === "github" ? "github.com" : []].flat();
  return own.map(hostOf).includes(hostOf(origin));
}

/** A GitLab may live under a path, which looks like a group in its links. Only glab's settings tell the two apart. */
function belowSubfolder(project: ForgeProject, { env, cwd }: Machine): ForgeProject {
  const glab = project.forge === "gitlab" && project.path.split("/").length > 2 && findProgram("glab", { env, cwd });
  if (!glab) return project;
  const asking = [glab, "config", "get", "subfolder", "--host", hostOf(project.origin)];
  const { stdout } = Bun.spawnSync(asking, { env: { ...env, GLAB_CHECK_UPDATE: "false" }, timeout: 5000 });
  const inVariable = (env.GITLAB_HOST ?? "").replace(/^(\w+:\/\/)?[^/]*/, "");
  const folder = (inVariable.length > 1 ? inVariable : stdout.toString()).trim().replace(/^\/|\/$/g, "");
  if (!folder || !project.path.startsWith(`${folder}/`)) return project;
  return { ...project, origin: `${project.origin}/${folder}`, path: project.path.slice(folder.length + 1) };
}

/** A link may name any host, so only the user's own get the tokens in the environment. */
function clientFor(project: ForgeProject, checkout: string, machine: Machine, patience?: Patience): ForgeClient {
  const env = isOwnHost(project, checkout, machine) ? machine.env : { ...machine.env, ...NO_TOKENS };
  return new ForgeClient(belowSubfolder(project, machine), { ...machine, env }, patience);
}

export function forgeFor(project: ForgeProject, checkout: string, machine: Machine, patience?: Patience): Forge {
  if (project.forge === "azure")
    throw new UserError(
      "On Azure DevOps, ask the lead for the pull request: away-team run --push 'Open a pull request'",
    );
  const client = clientFor(project, checkout, machine, patience);
  return project.forge === "github" ? new GitHub(client) : new GitLab(client);
}

export const readerFor = (project: ForgeProject, checkout: string, machine: Machine): ForgeReader =>
  project.forge === "azure"
    ? new AzureDevOps(clientFor(project, checkout, machine))
    : forgeFor(project, checkout, machine);
