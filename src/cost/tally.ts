import { statSync } from "node:fs";
import type { HostId } from "../core/host-ids";
import { filesMatching, realPath } from "../core/read";
import { bareName } from "../core/roles";
import { unique } from "../core/values";
import { HOSTS } from "../hosts";
import type { Statement, Tokens, UsageSink } from "../hosts/usage";
import { type Settlement, settle } from "./statements";
import { addTokens, noTokens, totalOf } from "./tokens";

const MAIN_THREAD = "main";
/** Stands for the agent where the host made a request of its own, as for a compaction. */
const HOST_ITSELF = "host";

/** What one agent used on one model. */
export interface Use extends Tokens {
  agent: string;
  model: string;
  runs: number;
  requests: number;
  /** The input of each run's first request, added up. */
  firstInput: number;
  hourWrite: number;
}

export interface Tally {
  id: string;
  host: HostId;
  started: string;
  uses: Map<string, Use>;
  /** Set when the time limit left some of its requests out. */
  isPartial: boolean;
  folder?: string | undefined;
  /** The host's last totals. */
  statement?: Statement;
  /** Set for a log that starts with a copy of another's messages, with that one's totals at the time if it had any. */
  fork?: { inherited: Statement | undefined };
  recorded?: Settlement;
}

export interface UsageSearch {
  homes: { host: HostId; home: string }[];
  since?: Date | undefined;
  /** Only this conversation. */
  only?: string | undefined;
}

const useOf = ({ uses }: Tally, agent: string, model: string): Use =>
  uses.getOrInsertComputed(`${agent} ${model}`, () => ({
    agent,
    model,
    runs: 0,
    requests: 0,
    firstInput: 0,
    hourWrite: 0,
    ...noTokens(),
  }));

function sinkOf(host: HostId, tallies: Map<string, Tally>, { since, only }: UsageSearch): UsageSink {
  // A fork copies its parent's messages into a new log. Hashes keep the map of those seen small.
  const owners = new Map<number, Tally>();
  const statements = new Map<string, Statement>();
  const threads = new Set<string>();
  const hashOf = (id: string): number => Number(Bun.hash(id) >> 11n);
  const tallyOf = (id: string): Tally =>
    tallies.getOrInsertComputed(`${host} ${id}`, () => ({ id, host, started: "", uses: new Map(), isPartial: false }));
  return {
    folder(id, folder) {
      tallyOf(id).folder ??= folder;
    },
    statement(id, statement) {
      const tally = tallyOf(id);
      tally.statement = statement;
      if (statement.after && owners.get(hashOf(statement.after)) === tally) statements.set(statement.after, statement);
    },
    request(id, request) {
      if (only && id !== only) return;
      const tally = tallyOf(id);
      if (request.id !== undefined) {
        const owner = owners.get(hashOf(request.id));
        if (owner && owner !== tally) tally.fork = { inherited: statements.get(request.id) ?? tally.fork?.inherited };
        if (owner) return;
        owners.set(hashOf(request.id), tally);
      }
      const isFirst = threads.size < threads.add(`${id} ${request.thread}`).size;
      if (since && new Date(request.time) < since) {
        tally.isPartial = true;
        return;
      }
      if (!tally.started || request.time < tally.started) tally.started = request.time;
      const use = addTokens(useOf(tally, bareName(request.agent ?? MAIN_THREAD), request.model), request);
      use.requests++;
      use.hourWrite += request.hourWrite ?? 0;
      if (!isFirst) return;
      use.runs++;
      use.firstInput += totalOf(request) - request.output;
    },
  };
}

/** The host's totals are used only where it is known which requests they cover. */
function settled(tally: Tally): Tally {
  const { statement, fork, isPartial, uses } = tally;
  if (!statement || isPartial || (fork && !fork.inherited)) return tally;
  const recorded = settle(statement, fork?.inherited, [...uses.values()]);
  for (const [model, tokens] of recorded.unlogged) addTokens(useOf(tally, HOST_ITSELF, model), tokens);
  return { ...tally, recorded };
}

/** Adds up the hosts' own usage logs by conversation, the oldest first. */
export function tallyLogs(search: UsageSearch): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const [host, homes] of Map.groupBy(search.homes, (each) => each.host)) {
    const { usage } = HOSTS[host];
    const sink = sinkOf(host, tallies, search);
    // Profiles may share their history through links, so a log is known by its real path.
    const logs = homes
      .flatMap(({ home }) => filesMatching(home, usage.glob))
      .filter((file) => !search.only || usage.mayHold(file, search.only))
      .map(realPath);
    const files = unique(logs).flatMap((file) => {
      const stat = statSync(file, { throwIfNoEntry: false });
      const isOld = stat && !usage.isDatabase && search.since && stat.mtime < search.since;
      return stat && !isOld ? { file, born: stat.birthtimeMs } : [];
    });
    // The oldest log keeps a message that several hold.
    for (const { file } of files.sort((a, b) => a.born - b.born)) usage.read(file, sink, search.only);
  }
  return [...tallies.values()]
    .filter(({ uses }) => uses.size > 0)
    .map(settled)
    .sort((a, b) => a.started.localeCompare(b.started));
}
