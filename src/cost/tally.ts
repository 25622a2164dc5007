import { statSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../core/read";
import { bareName } from "../core/roles";
import { HOSTS } from "../hosts";
import type { HostId } from "../hosts/registry";
import { type ConversationFacts, TOKEN_KINDS, type Tokens, type UsageSink } from "../hosts/usage";

export const MAIN_THREAD = "main";

/** What one agent used on one model. */
export interface Use extends Tokens {
  agent: string;
  model: string;
  runs: number;
  requests: number;
  /** The input of each run's first request, added up. */
  firstInput: number;
}

export interface Tally extends ConversationFacts {
  id: string;
  host: HostId;
  started: string;
  uses: Map<string, Use>;
  /** Set when the time limit left some of its requests out. */
  isPartial: boolean;
}

export interface Search {
  homes: { host: HostId; home: string }[];
  since?: Date | undefined;
  /** Only this conversation. */
  only?: string | undefined;
}

export const noTokens = (): Tokens => ({ input: 0, cached: 0, cacheWrite: 0, output: 0 });
export const totalOf = (tokens: Tokens): number => TOKEN_KINDS.reduce((sum, kind) => sum + tokens[kind], 0);

export function addTokens<T extends Tokens>(sum: T, more: Tokens): T {
  for (const kind of TOKEN_KINDS) sum[kind] += more[kind];
  return sum;
}

function sinkOf(host: HostId, tallies: Map<string, Tally>, { since, only }: Search): UsageSink {
  // A fork copies its parent's messages into a new log. Hashes keep the set of those seen small.
  const seen = new Set<number>();
  const threads = new Set<string>();
  const tallyOf = (id: string): Tally =>
    tallies.getOrInsertComputed(`${host} ${id}`, () => ({ id, host, started: "", uses: new Map(), isPartial: false }));
  return {
    note(id, { folder, money }) {
      const tally = tallyOf(id);
      tally.folder ??= folder;
      tally.money = money ?? tally.money;
    },
    request(id, request) {
      if (only && id !== only) return;
      const hash = request.id === undefined ? undefined : Number(Bun.hash(request.id) >> 11n);
      if (hash !== undefined && seen.size === seen.add(hash).size) return;
      const tally = tallyOf(id);
      const agent = bareName(request.agent ?? MAIN_THREAD);
      const isFirst = threads.size < threads.add(`${id} ${request.thread}`).size;
      if (since && new Date(request.time) < since) {
        tally.isPartial = true;
        return;
      }
      if (!tally.started || request.time < tally.started) tally.started = request.time;
      const use = tally.uses.getOrInsertComputed(`${agent} ${request.model}`, () => ({
        agent,
        model: request.model,
        runs: 0,
        requests: 0,
        firstInput: 0,
        ...noTokens(),
      }));
      addTokens(use, request).requests++;
      if (!isFirst) return;
      use.runs++;
      use.firstInput += totalOf(request) - request.output;
    },
  };
}

/** Adds up the hosts' own usage logs by conversation, the oldest first. */
export function tallyLogs(search: Search): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const { host, home } of search.homes) {
    const { usage } = HOSTS[host];
    const sink = sinkOf(host, tallies, search);
    const names = listFolder(home).length > 0 ? [...new Bun.Glob(usage.glob).scanSync({ cwd: home })] : [];
    const files = names
      .filter((name) => !search.only || usage.mayHold(name, search.only))
      .map((name) => ({ file: join(home, name), stat: statSync(join(home, name), { throwIfNoEntry: false }) }))
      .flatMap(({ file, stat }) =>
        stat && !(search.since && stat.mtime < search.since) ? { file, born: stat.birthtimeMs } : [],
      );
    // The oldest log keeps a message that several hold.
    for (const { file } of files.sort((a, b) => a.born - b.born)) usage.read(file, sink);
  }
  return [...tallies.values()].filter(({ uses }) => uses.size > 0).sort((a, b) => a.started.localeCompare(b.started));
}
