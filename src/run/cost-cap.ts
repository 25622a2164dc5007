import { UserError } from "../core/errors";
import { configsHere } from "../cost";
import { listedPrices } from "../cost/prices";
import { lookUp } from "../cost/tokens";
import { prepareAgents } from "../install/render";
import type { Ready } from "./prepare";

/** What `--max-cost` allows, over all the conversations of one command. */
export class CostCap {
  private readonly conversations = new Map<string, { before: number; now: number }>();

  constructor(readonly dollars: number) {}

  /** Notes a conversation's total. The first is what it had cost before this command. What is spent stays spent. */
  record(conversation: string, total: number): void {
    const spent = this.conversations.getOrInsert(conversation, { before: total, now: total });
    spent.now = Math.max(spent.now, total);
  }

  get left(): number {
    return [...this.conversations.values()].reduce((left, { before, now }) => left - (now - before), this.dollars);
  }

  get reachedText(): string {
    return `The cost limit of $${this.dollars} was reached.`;
  }
}

export const capOf = (dollars: number | undefined): CostCap | undefined =>
  dollars === undefined ? undefined : new CostCap(dollars);

/** A cap that could not be held for the crew, or for this agent of it, is refused before anything is spent. */
export function requirePrices(
  { host, destination, team, place }: Ready,
  uses: { model: string | undefined; agent?: string },
): void {
  const agents = prepareAgents(host, destination, team).filter(({ name }) => !uses.agent || name === uses.agent);
  const models =
    uses.model && uses.agent
      ? [uses.model]
      : [uses.model ?? [], agents.map(({ model }) => model ?? "its default model")].flat();
  const prices = Object.entries({ ...listedPrices(host.id), ...configsHere(place.machine).prices });
  const unpriced = host.headless.knowsMoney ? undefined : models.find((model) => !lookUp(prices, model));
  if (unpriced)
    throw new UserError(
      `${host.title} reports no money, and \`prices\` in your config has none for ${unpriced}, so --max-cost cannot hold. Nothing was started.`,
    );
}
