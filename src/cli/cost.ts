import { basename } from "node:path";
import { UsageError } from "../core/errors";
import { clip, plural } from "../core/values";
import { readBills } from "../cost";
import { type Bill, byAgent, hasCrew, sumOfMoney } from "../cost/bill";
import { PRICES_DATE } from "../cost/prices";
import { addTokens, noTokens, totalOf } from "../cost/tokens";
import { namedHosts } from "../hosts/index";
import { namedBy, shortIdOf } from "../journal/ids";
import { agentTable, moneyText, tokenText, withBars } from "./bills";
import { command, JSON_FLAG } from "./command";
import { TARGET_FLAG } from "./install";
import { colors, figure, localTime, print, printJson, table, wrapped } from "./terminal";

const LISTED = 20;
const MINUTES: Record<string, number> = { m: 1, h: 60, d: 1440, w: 10_080 };

export function parseSince(given: string): Date {
  const [, count, unit = ""] =
    /^(\d+(?:\.\d+)?) ?(m|h|d|w)(?:in(?:ute)?s?|ours?|ays?|eeks?)?$/.exec(given.trim().toLowerCase()) ?? [];
  if (count) return new Date(Date.now() - Number(count) * (MINUTES[unit] ?? 0) * 60_000);
  // A bare date would be read as UTC, and people mean their own midnight.
  const date = new Date(/^\d{4}-\d\d-\d\d$/.test(given) ? `${given}T00:00` : given);
  const day = given.slice(0, 10);
  if (new Date(day).toJSON()?.slice(0, 10) === day && !Number.isNaN(date.getTime())) return date;
  throw new UsageError(
    `--since cannot be ${given}. Give an age, such as 90m, 12h, 7d or 2w, or a date, such as 2026-01-31.`,
  );
}

function conversationTable(bills: Bill[]): string {
  const rows = bills.map((bill) => [
    shortIdOf(bill.id),
    localTime(bill.started),
    bill.host,
    clip(basename(bill.folder ?? ""), 14),
    figure(tokenText(bill.total)),
    figure(moneyText(bill.money)),
  ]);
  return withBars(table(["Id", "Started", "Host", "Folder", "Tokens", "Cost"], rows), bills);
}

export const cost = command({
  meta: { description: "Show the tokens and money that each conversation and agent used" },
  operands: "[ID]",
  args: {
    since: { type: "string", valueHint: "WHEN", description: "From an age (12h, 7d) or a date (2026-01-31)" },
    here: { type: "boolean", description: "Only conversations in this repository" },
    all: { type: "boolean", description: "Also conversations in which no crew agent ran" },
    ...TARGET_FLAG,
    ...JSON_FLAG,
  },
  examples: ["away-team cost --since 7d", "away-team cost --here --json"],
  run({ flags, operands: [id], machine, root }) {
    const since = flags.since ? parseSince(flags.since) : undefined;
    const found = readBills(machine, {
      since,
      here: flags.here,
      hosts: flags.target.length > 0 ? namedHosts(flags.target) : undefined,
    });
    const isNamed = id && namedBy(id, machine, root);
    const bills = found.filter((bill) => (isNamed ? isNamed(bill.id) : flags.all || hasCrew(bill)));
    if (id && bills.length === 0) throw new UsageError(`No conversation has the id ${id}.`);
    const tokens = bills.reduce(addTokens, noTokens());
    const agents = byAgent(bills);
    const total = { ...tokens, total: totalOf(tokens), money: sumOfMoney(bills) };
    if (flags.json) return printJson({ conversations: bills, agents, total });
    if (bills.length === 0)
      return print(
        `No crew conversation was found.${found.length > 0 ? ` --all shows ${plural(found.length, "other")}.` : ""}`,
      );
    const unpriced =
      total.money === null ? " `prices` in the config would add the money that hosts do not record." : "";
    const used = `${total.total.toLocaleString("en")} tokens in ${plural(bills.length, "conversation")}`;
    const money = total.money === null ? "" : `, ${moneyText(total.money)}`;
    const dated = bills.some(({ moneyFrom }) => moneyFrom === "table") ? ` Prices are those of ${PRICES_DATE}.` : "";
    print(
      ...(bills.length > LISTED ? [colors.dim(`The last ${LISTED} conversations; the sums cover all.`)] : []),
      conversationTable(bills.slice(-LISTED)),
      "",
      agentTable(agents),
      "",
      wrapped(`${used}${money}. Cold is the mean input of a run's first request.${unpriced}${dated}`),
    );
  },
});
