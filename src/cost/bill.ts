import type { Catalog } from "../catalog/load";
import { modelOf } from "../catalog/models";
import type { Config } from "../config/schema";
import type { HostId } from "../core/host-ids";
import { PRODUCT, TIERS, type Tier } from "../core/roles";
import { sumOf } from "../core/values";
import type { Tokens } from "../hosts/usage";
import { listedPrices, priceOf } from "./prices";
import type { Tally, Use } from "./tally";
import { addTokens, isSameModel, lookUp, noTokens, totalOf } from "./tokens";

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
  moneyFrom: "config" | "host" | "table" | null;
  agents: AgentBill[];
}

/** What says which model an agent should run on, and what a model costs. */
export interface Terms {
  catalog: Catalog;
  config: Config;
}

function missedTier({ agent: name, model }: Use, host: HostId, { catalog, config }: Terms): Tier | null {
  const agent = catalog.agents.get(name);
  const wanted = agent && modelOf(agent, host, catalog, config);
  if (!wanted?.model || wanted.tier === "inherit" || isSameModel(wanted.model, model)) return null;
  const known = TIERS.flatMap((tier) =>
    [...config.models[tier], ...catalog.models[tier]].flatMap((row) =>
      Object.values(row).map((each): [string, Tier] => [each ?? "", tier]),
    ),
  );
  const ran = lookUp(known, model);
  return ran && TIERS.indexOf(ran) < TIERS.indexOf(wanted.tier) ? wanted.tier : null;
}

/** A sum of money is known only when each part of it is. */
export const sumOfMoney = (parts: { money: number | null }[]): number | null =>
  parts.length === 0
    ? null
    : parts.reduce<number | null>((sum, { money }) => (sum === null || money === null ? null : sum + money), 0);

/** The user's prices count most, then the host's own figure if it is up to date, then our table. */
function moneyOf(
  { uses, recorded }: Tally,
  priced: number | null,
  { prices }: Config,
): Pick<Bill, "money" | "moneyFrom"> {
  const isConfigured = [...uses.values()].some((use) => priceOf(use, prices) !== null);
  if (priced !== null && isConfigured) return { money: priced, moneyFrom: "config" };
  if (recorded && (!recorded.isBehind || priced === null)) return { money: recorded.money, moneyFrom: "host" };
  return { money: priced, moneyFrom: priced === null ? null : "table" };
}

export function billOf(tally: Tally, terms: Terms): Bill {
  const agents = [...tally.uses.values()].map((use): AgentBill => {
    const { firstInput, hourWrite: _, ...counts } = use;
    return {
      ...counts,
      coldStart: Math.round(firstInput / (use.runs || 1)),
      total: totalOf(use),
      money: priceOf(use, terms.config.prices) ?? priceOf(use, listedPrices(tally.host)),
      belowTier: missedTier(use, tally.host, terms),
    };
  });
  const tokens = agents.reduce(addTokens, noTokens());
  return {
    id: tally.id,
    host: tally.host,
    folder: tally.folder ?? null,
    started: tally.started,
    ...tokens,
    total: totalOf(tokens),
    ...moneyOf(tally, sumOfMoney(agents), terms.config),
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
    const runs = sumOf(lines, (line) => line.runs);
    return lines.slice(0, 1).map((first) => ({
      ...first,
      ...lines.reduce(addTokens, noTokens()),
      runs,
      requests: sumOf(lines, (line) => line.requests),
      coldStart: Math.round(sumOf(lines, (line) => line.coldStart * line.runs) / (runs || 1)),
      total: sumOf(lines, (line) => line.total),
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
