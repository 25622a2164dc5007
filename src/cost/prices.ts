import type { Config } from "../config/schema";
import type { HostId } from "../core/host-ids";
import type { Use } from "./tally";
import { lookUp } from "./tokens";

type Prices = Config["prices"];

export const PRICES_DATE = "2026-12-26";

/** Dollars per million tokens, as Claude Code 2.1.358 reckons them. The other hosts ship no prices. */
const LISTED: Partial<Record<HostId, Prices>> = {
  claude: {
    "claude-haiku-5-5": { input: 0.1, output: 0.5, cached: 0.01, "cache-write": 0.125 },
    "claude-sonnet-5-6": { input: 2, output: 10, cached: 0.1, "cache-write": 2.5 },
    "claude-opus-5-6": { input: 4, output: 20, cached: 0.2, "cache-write": 5 },
  },
};

export const listedPrices = (host: HostId): Prices => LISTED[host] ?? {};

/** Dollars, or null for a model that has no price here. */
export function priceOf(use: Use, prices: Prices): number | null {
  const price = lookUp(Object.entries(prices), use.model);
  if (!price) return null;
  const { input, output, cached = input, "cache-write": write = input, "cache-write-hour": hour = 2 * input } = price;
  const writes = (use.cacheWrite - use.hourWrite) * write + use.hourWrite * hour;
  return (use.input * input + use.cached * cached + writes + use.output * output) / 1e6;
}
