import { existsSync } from "node:fs";
import { join } from "node:path";
import { tryGit } from "../core/git";

import { type ForgeProject, projectOf } from "./links";

/** The host behind an alias in the user's SSH config. `ssh -G` only prints that config. */
function hostBehind(alias: string): string {
  const ssh = /^\w[\w.-]*$/.test(alias) && Bun.which("ssh");
  const printed = ssh ? Bun.spawnSync([ssh, "-G", alias], { timeout: 5000 }).stdout.toString() : "";
  return /^hostname (\S+)/m.exec(printed)?.[1] ?? alias;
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

/** The first of these remotes that is on a forge, or else any that is. */
export function firstRemote(checkout: string, names: string[]): Remote | undefined {
  const remotes = remotesOf(checkout);
  return names.flatMap((name) => remotes.filter((each) => each.name === name))[0] ?? remotes[0];
}

/** Where this checkout's issues and pull requests live. In a fork, that is upstream. */
export const baseRemoteOf = (checkout: string): Remote | undefined => firstRemote(checkout, ["upstream", "origin"]);

export const remoteOf = (checkout: string): ForgeProject | undefined => baseRemoteOf(checkout)?.project;
