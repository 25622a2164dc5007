import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { NO_TOKENS } from "../fence/keys";
import { AzureDevOps } from "./azure";
import { ForgeClient, type Patience } from "./client";
import type { Forge, Reader } from "./forge";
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

/** A link may name any host, so only the user's own get the tokens in the environment. */
function clientFor(project: ForgeProject, checkout: string, machine: Machine, patience?: Patience): ForgeClient {
  const env = isOwnHost(project, checkout, machine) ? machine.env : { ...machine.env, ...NO_TOKENS };
  return new ForgeClient(project, { ...machine, env }, patience);
}

export function forgeFor(project: ForgeProject, checkout: string, machine: Machine, patience?: Patience): Forge {
  if (project.forge === "azure")
    throw new UserError(
      "On Azure DevOps, ask the lead for the pull request: away-team run --push 'Open a pull request'",
    );
  const client = clientFor(project, checkout, machine, patience);
  return project.forge === "github" ? new GitHub(client) : new GitLab(client);
}

export const readerFor = (project: ForgeProject, checkout: string, machine: Machine): Reader =>
  project.forge === "azure"
    ? new AzureDevOps(clientFor(project, checkout, machine))
    : forgeFor(project, checkout, machine);
