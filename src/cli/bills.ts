import { shortName } from "../core/roles";
import type { AgentBill, Bill } from "../cost/bill";
import { colors, figure, table, terminalWidth, wrapped } from "./terminal";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const MAX_BAR = 20;

export const tokenText = (count: number): string => compact.format(count);
export const moneyText = (money: number | null): string =>
  money === null ? "" : `$${money.toFixed(money < 0.1 ? 3 : 2)}`;

/** A table with a bar after each row, in the room that the terminal has left. */
export function withBars(text: string, lines: { total: number }[]): string {
  const values = lines.map(({ total }) => total);
  const [heading = "", ...rows] = text.split("\n");
  const width = Bun.stringWidth(heading);
  const room = Math.max(1, Math.min(MAX_BAR, terminalWidth() - width - 2));
  const most = Math.max(1, ...values);
  const bar = (value = 0): string => {
    const eighths = Math.max(1, Math.round((value / most) * room * 8));
    return colors.cyan("█".repeat(eighths >> 3) + " ▏▎▍▌▋▊▉".charAt(eighths & 7).trim());
  };
  return [
    heading,
    ...rows.map((row, at) => `${row}${" ".repeat(width + 2 - Bun.stringWidth(row))}${bar(values[at])}`),
  ].join("\n");
}

export function agentTable(lines: AgentBill[]): string {
  const hasMoney = lines.some((line) => line.money !== null);
  const rows = lines.map((line) => [
    shortName(line.agent) + (line.belowTier ? colors.red("!") : ""),
    line.model.replace(/^claude-/, ""),
    line.runs,
    ...[line.coldStart, line.input + line.cacheWrite, line.cached, line.output].map((count) =>
      figure(tokenText(count)),
    ),
    ...(hasMoney ? [figure(moneyText(line.money))] : []),
  ]);
  const heading = ["Agent", "Model", "Runs", "Cold", "Input", "Cached", "Output", ...(hasMoney ? ["Cost"] : [])];
  const notes = lines
    .filter((line) => line.belowTier)
    .map((line) => wrapped(`${colors.red("!")} ${line.agent} ran on ${line.model}, below its ${line.belowTier} tier.`));
  return [withBars(table(heading, rows), lines), ...notes].join("\n");
}

export const costLines = ({ agents, total, money }: Bill): string[] => [
  agentTable(agents),
  `${total.toLocaleString("en")} tokens${money === null ? "" : `, ${moneyText(money)}`}`,
];
