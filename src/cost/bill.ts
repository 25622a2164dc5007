import type { Catalog } from "../catalog/load";
import { modelOf } from "../catalog/models";
import type { Config } from "../config/schema";
import { PRODUCT, TIERS, type Tier } from "../core/roles";
import type { HostId } from "../hosts/registry";
import type { Tokens } from "../hosts/usage";
import { addTokens, noTokens, type Tally, totalOf, type Use } from "./tally";

export interface AgentBill extends Tokens {
  agent: string;
  model: string;
  runs: number;
  requests: number;
  /** The mean input of a run's first request. */
  coldStart: number;
  total: number;
  /** Dollars, or null where nothing gives a price. */
  money: number | null;
  /** The tier that it should have run on, if its model belongs to a lower one. */
  belowTier: Tier | null;
}

export interface Bill extends Tokens {
  id: string;
  host: HostId;
  folder: string | null;
  started: string;
  total: number;
  money: number | null;
  moneyFrom: "host" | "config" | null;
  agents: AgentBill[];
}

/** What says which model an agent should run on, and what a model costs. */
export interface Terms {
  catalog: Catalog;
  config: Config;
}

/** Hosts spell one model in several ways: `opus`, `claude-opus-5.6`, `claude-opus-5-6`. */
const folded = (model: string): string => model.toLowerCase().replaceAll(".", "-");

/** The value under the longest name that is part of the model's. */
const lookUp = <T>(named: [string, T][], model: string): T | undefined =>
  named.filter(([name]) => folded(model).includes(folded(name))).sort(([a], [b]) => b.length - a.length)[0]?.[1];

function missedTier({ agent: name, model }: Use, host: HostId, { catalog, config }: Terms): Tier | null {
  const agent = catalog.agents.get(name);
  const wanted = agent && modelOf(agent, host, catalog, config);
  if (!wanted?.model || wanted.tier === "inherit" || folded(model).includes(folded(wanted.model))) return null;
  const known = TIERS.flatMap((tier) =>
    [...config.models[tier], ...catalog.models[tier]].flatMap((row) =>
      Object.values(row).map((each): [string, Tier] => [each ?? "", tier]),
    ),
  );
  const ran = lookUp(known, model);
  return ran && TIERS.indexOf(ran) < TIERS.indexOf(wanted.tier) ? wanted.tier : null;
}

function priceOf(use: Use, { prices }: Config): number | null {
  const price = lookUp(Object.entries(prices), use.model);
  if (!price) return null;
  const { input, output, cached = input, "cache-write": cacheWrite = input } = price;
  return (use.input * input + use.cached * cached + use.cacheWrite * cacheWrite + use.output * output) / 1e6;
}

/** A sum of money is known only when each part of it is. */
export const sumOfMoney = (parts: { money: number | null }[]): number | null =>
  parts.length === 0
    ? null
    : parts.reduce<number | null>((sum, { money }) => (sum === null || money === null ? null : sum + money), 0);

export function billOf(tally: Tally, terms: Terms): Bill {
  const agents = [...tally.uses.values()].map((use): AgentBill => {
    const { firstInput, ...counts } = use;
    return {
      ...counts,
      coldStart: Math.round(firstInput / (use.runs || 1)),
      total: totalOf(use),
      money: priceOf(use, terms.config),
      belowTier: missedTier(use, tally.host, terms),
    };
  });
  const tokens = agents.reduce(addTokens, noTokens());
  const recorded = tally.isPartial ? undefined : tally.money;
  const priced = sumOfMoney(agents);
  return {
    id: tally.id,
    host: tally.host,
    folder: tally.folder ?? null,
    started: tally.started,
    ...tokens,
    total: totalOf(tokens),
    money: priced ?? recorded ?? null,
    moneyFrom: priced !== null ? "config" : recorded === undefined ? null : "host",
    agents: agents.sort((a, b) => b.total - a.total),
  };
}

export const hasCrew = (bill: Bill): boolean => bill.agents.some(({ agent }) => agent.startsWith(PRODUCT));

/** One line for each agent and model, over many conversations. */
export function byAgent(bills: Bill[]): AgentBill[] {
  const groups = Map.groupBy(
    bills.flatMap((bill) => bill.agents),
    ({ agent, model }) => `${agent} ${model}`,
  );
  const merged = [...groups.values()].flatMap((lines): AgentBill[] => {
    const sum = (of: (line: AgentBill) => number): number => lines.reduce((total, line) => total + of(line), 0);
    const runs = sum((line) => line.runs);
    return lines.slice(0, 1).map((first) => ({
      ...first,
      ...lines.reduce(addTokens, noTokens()),
      runs,
      requests: sum((line) => line.requests),
      coldStart: Math.round(sum((line) => line.coldStart * line.runs) / (runs || 1)),
      total: sum((line) => line.total),
      money: sumOfMoney(lines),
      belowTier: lines.find((line) => line.belowTier)?.belowTier ?? null,
    }));
  });
  return merged.sort((a, b) => b.total - a.total);
}

/** Several conversations of one job, as one bill. */
export function sumOfBills(bills: Bill[]): Bill | null {
  const last = bills.at(-1);
  const tokens = bills.reduce(addTokens, noTokens());
  return last ? { ...last, ...tokens, total: totalOf(tokens), money: sumOfMoney(bills), agents: byAgent(bills) } : null;
}
