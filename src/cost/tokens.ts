import { sumOf } from "../core/values";
import { TOKEN_KINDS, type Tokens } from "../hosts/usage";

export const noTokens = (): Tokens => ({ input: 0, cached: 0, cacheWrite: 0, output: 0 });
export const totalOf = (tokens: Tokens): number => sumOf(TOKEN_KINDS, (kind) => tokens[kind]);

export function addTokens<T extends Tokens>(sum: T, more: Tokens): T {
  for (const kind of TOKEN_KINDS) sum[kind] += more[kind];
  return sum;
}

/** Hosts spell one model in several ways: `opus`, `claude-opus-5.6`, `us.anthropic.claude-opus-5-6`. */
const folded = (model: string): string => model.toLowerCase().replaceAll(".", "-");

/** Whether `name` is this model, or a shorter name for it. */
export const isSameModel = (name: string, model: string): boolean => folded(model).includes(folded(name));

/** The value under the longest name that fits the model. */
export const lookUp = <T>(named: [string, T][], model: string): T | undefined =>
  named.filter(([name]) => isSameModel(name, model)).sort(([a], [b]) => b.length - a.length)[0]?.[1];
