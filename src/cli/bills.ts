import { PRODUCT } from "../core/roles";
import type { AgentBill } from "../cost/bill";
import { colors, figure, table, wrapped } from "./terminal";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const BAR_WIDTH = 8;

export const tokenText = (count: number): string => compact.format(count);
export const moneyText = (money: number | null): string =>
  money === null ? "" : `$${money.toFixed(money < 0.1 ? 3 : 2)}`;

/** An agent's name without the prefix that all of ours share. */
export const shortName = (agent: string): string => agent.replace(`${PRODUCT}-`, "");

export function bar(value: number, most: number): string {
  const eighths = Math.max(1, Math.round((value / (most || 1)) * BAR_WIDTH * 8));
  return colors.cyan("█".repeat(eighths >> 3) + " ▏▎▍▌▋▊▉".charAt(eighths & 7).trim());
}

export function agentTable(lines: AgentBill[]): string {
  const most = Math.max(...lines.map((line) => line.total));
  const hasMoney = lines.some((line) => line.money !== null);
  const rows = lines.map((line) => [
    shortName(line.agent) + (line.belowTier ? colors.red("!") : ""),
    line.model.replace(/^claude-/, ""),
    line.runs,
    ...[line.coldStart, line.input + line.cacheWrite, line.cached, line.output].map((count) =>
      figure(tokenText(count)),
    ),
    ...(hasMoney ? [figure(moneyText(line.money))] : []),
    bar(line.total, most),
  ]);
  const heading = ["Agent", "Model", "Runs", "Cold", "Input", "Cached", "Output", ...(hasMoney ? ["Cost"] : []), ""];
  const notes = lines
    .filter((line) => line.belowTier)
    .map((line) => wrapped(`${colors.red("!")} ${line.agent} ran on ${line.model}, below its ${line.belowTier} tier.`));
  return [table([heading, ...rows]), ...notes].join("\n");
}
