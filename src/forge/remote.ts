import { existsSync } from "node:fs";
import { join } from "node:path";
import { gitSettings, tryGit } from "../core/git";
import { isSamePath } from "./forge";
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

export const remoteFor = (checkout: string, path: string): Remote | undefined =>
  remotesOf(checkout).find(({ project }) => isSamePath(project.path, path));

/** The address of another project on a remote's forge, reached in the same way: by SSH or by HTTPS. */
export function addressBeside(checkout: string, { name, project }: Remote, path: string): string {
  const address = tryGit(checkout, "config", `remote.${name}.url`)?.trim() ?? "";
  const at = address.toLowerCase().lastIndexOf(project.path.toLowerCase());
  return at < 0 ? `${project.origin}/${path}.git` : `${address.slice(0, at)}${path}.git`;
}

/** The repository that the user chose with `gh repo set-default`, or when glab asked. Its `name` may be an address. */
export function chosenRemoteOf(checkout: string): Remote | undefined {
  const settings =
    tryGit(checkout, "config", "--get-regexp", String.raw`^remote\..*\.(gh|glab)-resolved(-base)?$`) ?? "";
  const [, name, value = ""] = /^remote\.(.*)\.[\w-]+ (?!head)(\S+)$/m.exec(settings) ?? [];
  const remote = remotesOf(checkout).find((each) => each.name === name);
  if (!remote || value === "base") return remote;
  const path = value.replace(/^base:/, "").replace(`${new URL(remote.project.origin).host}/`, "");
  return (
    remoteFor(checkout, path) ?? { name: addressBeside(checkout, remote, path), project: { ...remote.project, path } }
  );
}

/** Where this checkout's issues and pull requests live. In a fork, that is upstream. */
export const baseRemoteOf = (checkout: string): Remote | undefined =>
  chosenRemoteOf(checkout) ?? firstRemote(checkout, ["upstream", "origin"]);

/** The remote that this branch is pushed to: the user's own setting, else `origin`, which in a fork is the fork. */
export function pushRemoteOf(checkout: string, branch: string | undefined): Remote | undefined {
  const keys = [`branch.${branch}.pushRemote`, "remote.pushDefault"];
  return firstRemote(checkout, [...keys.flatMap((key) => gitSettings(checkout, key).slice(-1)), "origin"]);
}

export const remoteOf = (checkout: string): ForgeProject | undefined => baseRemoteOf(checkout)?.project;
