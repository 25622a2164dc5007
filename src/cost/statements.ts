import { type Statement, TOKEN_KINDS, type Tokens } from "../hosts/usage";
import { addTokens, isSameModel, noTokens, totalOf } from "./tokens";

/** What a host's own totals add to the requests that it logged. */
export interface Settlement {
  money: number;
  /** Set when requests were logged after the totals were, as when the host was killed. */
  isBehind: boolean;
  /** By model, the tokens that no logged request accounts for. */
  unlogged: [string, Tokens][];
}

const less = (tokens: Tokens, parts: Tokens[]): Tokens => {
  const rest = parts.reduce(addTokens, noTokens());
  for (const kind of TOKEN_KINDS) rest[kind] = tokens[kind] - rest[kind];
  return rest;
};

/** `inherited` is the statement of the parent that a fork's totals started from. */
export function settle(
  statement: Statement,
  inherited: Statement | undefined,
  logged: (Tokens & { model: string })[],
): Settlement {
  const own = Object.entries(statement.models).map(([model, tokens]): [string, Tokens] => [
    model,
    less(tokens, [inherited?.models[model] ?? noTokens()]),
  ]);
  const gap = less(own.map(([, tokens]) => tokens).reduce(addTokens, noTokens()), logged);
  const isBehind = own.length > 0 && totalOf(gap) < 0;
  const unlogged: [string, Tokens][] = [];
  // The totals may name a model as its provider does, so no model is given more than is missing from the whole.
  for (const [model, tokens] of own) {
    const onModel = logged.filter((use) => isSameModel(use.model, model));
    const missing = less(tokens, onModel);
    for (const kind of TOKEN_KINDS) {
      missing[kind] = Math.max(0, Math.min(missing[kind], gap[kind]));
      gap[kind] -= missing[kind];
    }
    if (totalOf(missing) > 0) unlogged.push([model, missing]);
  }
  return { money: Math.max(0, statement.money - (inherited?.money ?? 0)), isBehind, unlogged };
}
