import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { runStreaming } from "../core/process";
import { redact } from "../core/redact";
import { clip, type Fields, fieldsOf, oneLine, recordsIn } from "../core/values";
import type { ForgeId, ForgeProject } from "./links";

const MAX_BYTES = 100_000_000;
const SECONDS = 120;
const ATTEMPTS = 5;
/** The forges ask for a pause between writes. */
const WRITE_GAP_MS = 1000;
const PAGE = { size: 100, most: 100 };

const TOOLS: Record<ForgeId, { program: string; title: string; login: string }> = {
  github: { program: "gh", title: "GitHub", login: "gh auth login" },
  gitlab: { program: "glab", title: "GitLab", login: "glab auth login" },
  azure: { program: "az", title: "Azure DevOps", login: "az login` or `az devops login" },
};

const LOGGED_OUT =
  /\b401\b|auth login|az (devops )?login|unauthori[sz]ed|bad credentials|TF400813|GH_(ENTERPRISE_)?TOKEN/i;

/** A forge did not answer as it should. A watch outlasts that. */
export class ForgeError extends UserError {}

export interface Reply {
  code: number;
  /** Zero where the tool printed no head. */
  status: number;
  headers: Headers;
  body: string;
  /** What the tool said on standard error. */
  said: string;
}

function replyOf(code: number, stdout: string, said: string): Reply {
  const [, status = "0", head = "", body = stdout] = /^HTTP\S* (\d+).*\r?\n(.*?)\r?\n\r?\n(.*)/s.exec(stdout) ?? [];
  const pairs = [...head.matchAll(/^([\w-]+): ([ -~]*)/gm)].map(([, name = "", value = ""]) => [name, value]);
  return { code, status: Number(status), headers: new Headers(pairs as [string, string][]), body, said };
}

/** How long a forge wants us to wait, or undefined if this is no rate limit. */
export function waitSeconds(
  { status, headers, body }: Pick<Reply, "status" | "headers" | "body">,
  attempt: number,
): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.has("retry-after")) return Number(headers.get("retry-after")) || 1;
  if (headers.get("x-ratelimit-remaining") === "0")
    return Math.max(1, Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000 + 1);
  return status === 429 || /rate limit/i.test(body) ? 60 * 2 ** attempt : undefined;
}

export interface Patience {
  /** Given by a caller that handles signals itself. */
  signal?: AbortSignal;
  tell(note: string): void;
}

/** One project's API, through the forge's own command line. Requests go one at a time. */
export class ForgeClient {
  private queue: Promise<unknown> = Promise.resolve();
  private lastWrite = 0;

  /** With no `patience`, a rate limit is an error and is not waited out. */
  constructor(
    readonly project: ForgeProject,
    private readonly machine: Machine,
    private readonly patience?: Patience,
  ) {}

  private get tool(): (typeof TOOLS)[ForgeId] {
    return TOOLS[this.project.forge];
  }

  private async runTool(args: string[], input = ""): Promise<Reply> {
    const { program, title } = this.tool;
    const { host, origin } = new URL(this.project.origin);
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    const full = new AbortController();
    let size = 0;
    const env = {
      // Neither tool takes the host from the remote when it is given a path.
      GH_HOST: host,
      GITLAB_HOST: origin,
      NO_COLOR: "1",
      CLICOLOR_FORCE: "0",
      GH_FORCE_TTY: undefined,
      GLAB_CHECK_UPDATE: "false",
    };
    const forwardsSignals = !this.patience?.signal;
    const launch = { machine: this.machine, seconds: SECONDS, env, input, signal: full.signal, forwardsSignals };
    const { code, ending } = await runStreaming([program, ...args], launch, (chunk, stream) => {
      size += chunk.length;
      if (size > MAX_BYTES) full.abort();
      else output[stream].push(chunk);
    });
    if (ending === "missing") throw new UserError(`This needs ${title}'s command line, ${program}, on PATH.`);
    if (size > MAX_BYTES) throw new UserError(`${title}'s reply is over the limit of ${MAX_BYTES / 1e6} MB.`);
    const said = clip(oneLine(redact(Buffer.concat(output.stderr).toString())), 400) || ending;
    return replyOf(code, Buffer.concat(output.stdout).toString(), said);
  }

  private bodyOf({ code, body, said }: Reply): string {
    if (code === 0) return body;
    const { program, title, login } = this.tool;
    if (LOGGED_OUT.test(said))
      throw new UserError(`${program} is not logged in to ${this.project.origin}. Run \`${login}\`. It said: ${said}`);
    throw new ForgeError(`${title}: ${said}`);
  }

  private jsonOf(reply: Reply): unknown {
    const body = this.bodyOf(reply);
    try {
      return JSON.parse(body);
    } catch {
      throw new ForgeError(`${this.tool.title}: the reply is not JSON.`);
    }
  }

  private async requestPatiently(args: string[], body: Fields | undefined): Promise<unknown> {
    for (let attempt = 0; ; attempt++) {
      if (body) await sleep(Math.max(0, this.lastWrite + WRITE_GAP_MS - Date.now()));
      const reply = await this.runTool(["api", "--include", ...args], body && JSON.stringify(body));
      if (body) this.lastWrite = Date.now();
      const seconds = waitSeconds(reply, attempt);
      if (seconds === undefined || !this.patience || attempt + 1 >= ATTEMPTS) return this.jsonOf(reply);
      this.patience.tell(`${this.tool.title}'s rate limit: waiting ${Math.ceil(seconds)} s.`);
      await sleep(seconds * 1000, undefined, { signal: this.patience.signal }).catch(() => {
        throw new UserError(`Stopped while waiting for ${this.tool.title}'s rate limit.`);
      });
    }
  }

  private request(args: string[], body?: Fields): Promise<unknown> {
    const result = this.queue.then(() => this.requestPatiently(args, body));
    this.queue = result.catch(() => {});
    return result;
  }

  /** What any command of the tool prints, as JSON. */
  async command(args: string[]): Promise<Fields> {
    return fieldsOf(this.jsonOf(await this.runTool(args)));
  }

  async get(path: string): Promise<Fields> {
    return fieldsOf(await this.request([path]));
  }

  async send(method: "POST" | "PATCH" | "PUT", path: string, body: Fields): Promise<Fields> {
    const args = [path, "--method", method, "--header", "Content-Type: application/json", "--input", "-"];
    return fieldsOf(await this.request(args, body));
  }

  /** Every page of a list. `key` names the list, where a page is an object around it. */
  async list(path: string, key?: string): Promise<Fields[]> {
    const items: Fields[] = [];
    for (let page = 1; page <= PAGE.most; page++) {
      const reply = await this.request([`${path}${path.includes("?") ? "&" : "?"}per_page=${PAGE.size}&page=${page}`]);
      const found = recordsIn(key ? fieldsOf(reply)[key] : reply);
      items.push(...found);
      if (found.length < PAGE.size) break;
    }
    return items;
  }

  /** A job's log. Since 2.97 gh refuses one with colours unless it is told to allow them, and an older gh rejects that flag. */
  async log(path: string): Promise<string> {
    const reply = await this.runTool(["api", path]);
    const isRefused = reply.code !== 0 && reply.said.includes("--allow-escape-sequences");
    return this.bodyOf(isRefused ? await this.runTool(["api", path, "--allow-escape-sequences"]) : reply);
  }
}
