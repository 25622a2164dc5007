import { Interrupted, UserError } from "../core/errors";
import { commitOf, isAncestor, NO_REPOSITORY_VARIABLES, tryGit } from "../core/git";
import type { Machine } from "../core/machine";
import { findProgram, runLimited } from "../core/process";
import { redact } from "../core/redact";
import { clip, unique } from "../core/values";
import { remoteOf } from "./remote";
import { ForgeError } from "./reply";

const SECONDS = 900;

/** The commit at each of a remote's branches. */
export type Tips = Map<string, string>;

export interface Push {
  commit: string;
  branch: string;
  /** What the remote's branch must hold until then. Undefined for one that it must lack. */
  tip: string | undefined;
}

/** Git's own traffic with one remote, which is a name or an address. Git keeps the terminal, where it may ask for a passphrase. */
export class GitRemote {
  constructor(
    private readonly checkout: string,
    readonly name: string,
    private readonly machine: Machine,
  ) {}

  /** Where git has no way to log in, as on a runner, it asks the forge's tool. */
  private login(): string[] {
    if (tryGit(this.checkout, "config", "--get-regexp", String.raw`^credential\..*helper$`)) return [];
    const tool = remoteOf(this.checkout)?.forge === "gitlab" ? "glab" : "gh";
    return findProgram(tool, this.machine) ? ["-c", `credential.helper=!${tool} auth git-credential`] : [];
  }

  private async run(args: string[]): Promise<{ stdout: string; problem: string | undefined }> {
    const { machine, checkout: cwd } = this;
    const env = { ...NO_REPOSITORY_VARIABLES, GLAB_CHECK_UPDATE: "false" };
    const launch = { machine, cwd, seconds: SECONDS, keepsTerminal: true, env };
    const { code, ending, output, stdout } = await runLimited(["git", ...this.login(), ...args], launch);
    if (ending === "interrupted" || code === 130) throw new Interrupted();
    return {
      stdout,
      problem: code === 0 ? undefined : clip(redact(output.trim()), 1500) || `git exited with ${code}.`,
    };
  }

  /** The same remote, at the address that takes its pushes. */
  forPushing(): GitRemote {
    const [fetching, pushing] = [[], ["--push"]].map((flags) =>
      tryGit(this.checkout, "remote", "get-url", ...flags, "--", this.name),
    );
    return pushing && pushing !== fetching ? new GitRemote(this.checkout, pushing.trim(), this.machine) : this;
  }

  async tips(only?: string): Promise<Tips> {
    const { stdout, problem } = await this.run([
      "ls-remote",
      "--heads",
      "--",
      this.name,
      ...(only ? [`refs/heads/${only}`] : []),
    ]);
    if (problem) throw new ForgeError(`Could not reach ${redact(this.name)}:\n${problem}`);
    return new Map(
      [...stdout.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, commit = "", name = ""]) => [name, commit]),
    );
  }

  /** Makes sure that the commit at each of these refs is here. No branch of the user's moves. */
  async fetch(wanted: [ref: string, commit: string][]): Promise<void> {
    if (wanted.some(([, commit]) => !/^[\da-f]{40,64}$/.test(commit)))
      throw new UserError("The forge named no commit.");
    const lacking = (): typeof wanted => wanted.filter(([, commit]) => !commitOf(this.checkout, commit));
    const refs = unique(lacking().map(([ref]) => ref));
    if (refs.length === 0) return;
    const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
    const { problem = "" } = await this.run(["fetch", ...flags, "--", this.name, ...refs]);
    const [missing] = lacking();
    if (missing) throw new UserError(`Could not fetch ${missing[1]} from ${redact(this.name)}. ${problem}`.trim());
  }

  /** The commit at a branch now, fetched. Undefined if the remote has no such branch. */
  async fetchBranch(branch: string): Promise<string | undefined> {
    const tip = (await this.tips(branch)).get(branch);
    if (tip) await this.fetch([[`refs/heads/${branch}`, tip]]);
    return tip;
  }

  /** Why the remote would take no push from us. It sends nothing. */
  async refusalToPush(commit: string): Promise<string | undefined> {
    const refspec = `${commit}:refs/heads/away-team-trial-${crypto.randomUUID()}`;
    return (await this.run(["push", "--dry-run", "--quiet", "--no-verify", "--", this.name, refspec])).problem;
  }

  private async uploadLargeFiles(commit: string): Promise<void> {
    const usesLfs = tryGit(this.checkout, "grep", "-q", "filter=lfs", commit, "--", "*.gitattributes") !== undefined;
    if (!usesLfs || !findProgram("git-lfs", this.machine)) return;
    const { problem } = await this.run(["lfs", "push", this.name, commit]);
    if (problem) throw new UserError(`The upload of large files failed:\n${problem}`);
  }

  /** Returns only if the remote's own tip says that it has the commit. No hook runs here, with the user's logins. */
  async push({ commit, branch, tip }: Push): Promise<void> {
    const { checkout, name } = this;
    const overtaken = new UserError(`Someone else has pushed to ${branch} on ${redact(name)}, and nothing was forced.`);
    if (tip && !isAncestor(checkout, tip, commit)) throw overtaken;
    await this.uploadLargeFiles(commit);
    const ref = `refs/heads/${branch}`;
    // The commit descends from the tip, so the lease forces nothing. It keeps us off a branch that has appeared or gone since.
    const flags = ["--quiet", "--no-follow-tags", "--no-verify", `--force-with-lease=${ref}:${tip ?? ""}`];
    const { problem } = await this.run(["push", ...flags, "--", name, `${commit}:${ref}`]);
    const now = await this.forPushing().fetchBranch(branch);
    if (now && isAncestor(checkout, commit, now)) return;
    throw now === tip ? new UserError(`The push failed:\n${problem ?? "The remote lacks the commit."}`) : overtaken;
  }
}
