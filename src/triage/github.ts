import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { runLimited } from "../core/process";
import { redact } from "../core/redact";
import { clip, type Fields, fieldsOf, listOf, oneLine } from "../core/values";

const ATTEMPTS = 5;
const WRITE_GAP_MS = 1000;

interface Reply {
  status: number;
  headers: Headers;
  body: string;
  output: string;
}

/** How long GitHub wants us to wait, or undefined if this is no rate limit. */
function waitSeconds({ status, headers, body }: Reply, attempt: number): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.has("retry-after")) return Number(headers.get("retry-after")) || 1;
  if (headers.get("x-ratelimit-remaining") === "0")
    return Math.max(1, Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000 + 1);
  return status === 429 || /rate limit/i.test(body) ? 60 * 2 ** attempt : undefined;
}

function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new UserError("GitHub: the reply is not JSON.");
  }
}

/** One repository's REST API, through `gh`. Requests go one at a time, and writes a second apart, as GitHub asks. */
export class GitHub {
  private queue: Promise<unknown> = Promise.resolve();
  private lastWrite = 0;

  /** `repository` is OWNER/NAME, or gh's placeholders for the current one. */
  constructor(
    private readonly machine: Machine,
    readonly repository: string,
    private readonly waiting: { signal: AbortSignal; tell(seconds: number): void },
  ) {}

  private async send(path: string, body: Fields | undefined): Promise<Reply> {
    if (body) await sleep(Math.max(0, this.lastWrite + WRITE_GAP_MS - Date.now()));
    const argv = [
      "gh",
      "api",
      "--include",
      `repos/${this.repository}/${path}`,
      ...(body ? ["--method", "POST", "--input", "-"] : []),
    ];
    const launch = {
      machine: this.machine,
      seconds: 120,
      input: JSON.stringify(body ?? ""),
      env: { NO_COLOR: "1", CLICOLOR_FORCE: "0", GH_FORCE_TTY: undefined },
      forwardsSignals: false,
    };
    const { ending, stdout, output } = await runLimited(argv, launch);
    if (ending === "missing") throw new UserError("triage needs gh, GitHub's command line, on PATH.");
    if (body) this.lastWrite = Date.now();
    const [, status = "0", head = "", rest = ""] =
      /^HTTP\S* (\d+).*\r?\n([\s\S]*?)\r?\n\r?\n([\s\S]*)/.exec(stdout) ?? [];
    const pairs = [...head.matchAll(/^([\w-]+): ([ -~]*)/gm)].map(([, name = "", value = ""]): [string, string] => [
      name,
      value,
    ]);
    return { status: Number(status), headers: new Headers(pairs), body: rest, output: output.replace(stdout, "") };
  }

  private request(path: string, body?: Fields): Promise<Reply> {
    const result = this.queue.then(async () => {
      for (let attempt = 0; ; attempt++) {
        const reply = await this.send(path, body);
        if (reply.status >= 200 && reply.status < 300) return reply;
        const seconds = waitSeconds(reply, attempt);
        if (seconds === undefined || attempt + 1 >= ATTEMPTS)
          throw new UserError(`GitHub: ${clip(oneLine(redact(reply.output)), 400)}`);
        this.waiting.tell(Math.ceil(seconds));
        await sleep(seconds * 1000, undefined, { signal: this.waiting.signal }).catch(() => {
          throw new UserError("Stopped while waiting for GitHub's rate limit.");
        });
      }
    });
    this.queue = result.catch(() => {});
    return result;
  }

  async get(path: string): Promise<Fields> {
    return fieldsOf(jsonOf((await this.request(path)).body));
  }

  async post(path: string, body: Fields): Promise<Fields> {
    return fieldsOf(jsonOf((await this.request(path, body)).body));
  }

  /** Every page of a list. Only the query of a `next` link is used, so that a reply cannot send us elsewhere. */
  async list(path: string, filter = ""): Promise<Fields[]> {
    const items: Fields[] = [];
    for (let query: string | undefined = `${filter}per_page=100`; query; ) {
      const { body, headers }: Reply = await this.request(`${path}?${query}`);
      items.push(...listOf(jsonOf(body)).map(fieldsOf));
      query = /\?([^>]*)>; *rel="next"/.exec(headers.get("link") ?? "")?.[1];
    }
    return items;
  }
}
