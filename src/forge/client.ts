import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { runStreaming } from "../core/process";
import { redact } from "../core/redact";
import { clip, oneLine } from "../core/values";
import type { ForgeId, ForgeProject } from "./remote";

const MAX_BYTES = 100_000_000;
const SECONDS = 120;

const TOOLS: Record<ForgeId, { program: string; title: string; login: string }> = {
  github: { program: "gh", title: "GitHub", login: "gh auth login" },
  gitlab: { program: "glab", title: "GitLab", login: "glab auth login" },
  azure: { program: "az", title: "Azure DevOps", login: "az login` or `az devops login" },
};

const LOGGED_OUT =
  /\b401\b|auth login|az (devops )?login|unauthori[sz]ed|bad credentials|TF400813|GH_(ENTERPRISE_)?TOKEN/i;

/** Neither tool takes the host from the remote when it is given a path. */
export const hostVariables = ({ origin }: ForgeProject): Record<string, string> => ({
  GH_HOST: new URL(origin).host,
  GITLAB_HOST: new URL(origin).origin,
});

/** What a forge's own command line prints. */
export async function ask(project: ForgeProject, args: string[], machine: Machine): Promise<string> {
  const { program, title, login } = TOOLS[project.forge];
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const full = new AbortController();
  let size = 0;
  const env = {
    ...hostVariables(project),
    NO_COLOR: "1",
    CLICOLOR_FORCE: "0",
    GH_FORCE_TTY: undefined,
    GLAB_CHECK_UPDATE: "false",
  };
  const { code, ending } = await runStreaming(
    [program, ...args],
    { machine, seconds: SECONDS, env, signal: full.signal },
    (chunk, stream) => {
      size += chunk.length;
      if (size > MAX_BYTES) full.abort();
      else output[stream].push(chunk);
    },
  );
  if (code === 0) return Buffer.concat(output.stdout).toString();
  if (ending === "missing")
    throw new UserError(
      `Reading from ${title} needs its command line, ${program}, on PATH. Install it, or paste the text.`,
    );
  if (size > MAX_BYTES) throw new UserError(`${title}'s reply is over the limit of ${MAX_BYTES / 1e6} MB.`);
  const said = clip(oneLine(redact(Buffer.concat(output.stderr).toString())), 300) || ending;
  throw new UserError(
    LOGGED_OUT.test(said)
      ? `${program} is not logged in to ${project.origin}. Run \`${login}\`. It said: ${said}`
      : `${title}: ${said}`,
  );
}

export async function askJson(project: ForgeProject, args: string[], machine: Machine): Promise<unknown> {
  const reply = await ask(project, args, machine);
  try {
    return JSON.parse(reply);
  } catch {
    throw new UserError(`${TOOLS[project.forge].title}: the reply is not JSON.`);
  }
}
