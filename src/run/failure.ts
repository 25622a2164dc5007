import type { Exit } from "../core/process";
import { redact } from "../core/redact";
import { clip } from "../core/values";
import type { Host } from "../hosts/host";

// Why a host gave no answer, in words that say what to do.

const LOGGED_OUT =
  /(status|HTTP|error)\W{1,3}401\b|not (logged|signed) in|logged out|\/login\b|(invalid|missing|no) api key|authentication.(failed|error|information|required)|failed to authenticate|unauthori[sz]ed/i;
const NO_SUCH_MODEL =
  /\bmodel\b.{0,80}(not (available|supported|found)|unavailable|(does|may) not exist)|model_not_(found|supported)/i;
const AT_LIMIT =
  /credit balance|usage limit|rate.?limit|too many requests|(hit|reached) your.{0,30}limit|exceeded your.*quota|no quota|(^|\b(status|HTTP|error)\W{1,3})(402|429)\b/i;

/** `account` is a failure that no other request would escape, and `cost` is the user's own cap. */
export type Cause = "account" | "cost" | "other";

export interface Silence extends Exit {
  /** The host's own words. */
  said: string;
  /** Why it was waiting to try again, if that is the last that it told. */
  waitedFor: string | undefined;
  seconds: number;
}

const wordsOf = ({ ending, waitedFor = "", said }: Silence): string =>
  clip(redact(ending === "timed-out" ? waitedFor : said).trim(), 1500);

export const causeOf = (silence: Silence): Cause =>
  silence.ending !== "interrupted" && [LOGGED_OUT, AT_LIMIT].some((sign) => sign.test(wordsOf(silence)))
    ? "account"
    : "other";

export function failureText({ title, headless }: Pick<Host, "title" | "headless">, silence: Silence): string {
  const { code, ending, seconds } = silence;
  if (ending === "interrupted") return "Interrupted.";
  const words = wordsOf(silence);
  if (LOGGED_OUT.test(words)) return `${title} is not logged in. Run \`${headless.login}\`. It said: ${words}`;
  if (AT_LIMIT.test(words))
    return `${title} has reached a limit of your account. Go on when that has lifted. It said: ${words}`;
  if (ending === "timed-out")
    return `The time limit of ${seconds} s ran out${words ? `, while ${title} waited: ${words}` : "."}`;
  if (NO_SUCH_MODEL.test(words))
    return `Your plan on ${title} lacks this model. Name another with --model, or set \`max-tier: balanced\` or \`models\` in the config. It said: ${words}`;
  const what = code === 0 ? "gave no answer" : `failed with exit code ${code}`;
  return words ? `${title} ${what}: ${words}` : `${title} ${what}.`;
}
