import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { defaultBranchOf } from "./branches";
import { ignoredIn, runGit } from "./git";
import type { Machine } from "./machine";
import { isCheckout, listFolder, statOf } from "./read";
import { REDACTED } from "./redact";
import { readWritten } from "./text";
import { highestFirst, unique } from "./values";

// A secret need have no known shape. But its real value is on this machine: in an ignored file, or in the environment.

const MAX_FILE_BYTES = 200_000;
const DOTENV = /(^|\/)\.env[^/]*$|\.env$|\.dev\.vars$/i;
const SETTINGS =
  /(^|\/)\.(npmrc|pypirc|netrc|pgpass)$|\.(tfvars|pem|key)$|(config|settings|secret|credential|database|local|application|parameters|auth|key|token).*\.(ya?ml|json|toml|ini|properties|conf|cfg|xml|txt|py|php|rb|exs|[cm]?[jt]s)$/i;
const FOLDER_OF_SECRETS = /(secret|credential|config|key|cert)s?\/$/i;

const SECRET_NAME =
  /token|secret|pass(word|wd|phrase)?($|[\W_])|_pwd|key($|[\W_])|credential|auth($|[\W_])|dsn|cookie|salt|webhook/i;
const NAME_OF_OTHER = /(file|path|dir|sock|name|header|^GIT_CONFIG_KEY_\d+)$/i;
const PLACEHOLDER =
  /^(\$\{|\$[A-Z_]+$|[~.]+\/|<.*>$|(true|false|password|secret|changeme|postgres|example|default|required|development)$)/i;
const MIN_LENGTH = 6;

const ASSIGNMENT =
  /([\w.-]+)["']?[ \t]*(?:=>?|:)[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'{[].*?)[,;]?[ \t]*(?: #.*)?$)/gm;
const PASSWORD_IN_ADDRESS = /:\/\/[^\s/:@]*:([^\s/]+)@/g;
const LONG_WORD = /(?<![\w+/.~-])[\w+/][\w+/=-]{19,}/g;

/** Letters and digits in a mix that no name has. A commit's id has it too, and is no secret. */
const looksRandom = (word: string): boolean =>
  (word.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 4 && !/^[\da-f]{40}$/.test(word);

const isPath = (value: string): boolean => existsSync(/^\/[^/\0]+/.exec(value)?.[0] ?? "");

/** The secrets among some settings, and in the text that holds them. */
function secretsAmong(settings: [string, string | undefined][], text: string): string[] {
  const named = settings.flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && !NAME_OF_OTHER.test(name) ? value.split(/\r?\n|\\n/) : [],
  );
  const passwords = [...text.matchAll(PASSWORD_IN_ADDRESS)].map(([, password = ""]) => password);
  const random = (text.match(LONG_WORD) ?? [])
    .flatMap((word) => word.split(/=(?!=|$)/))
    .filter((word) => word.length >= 20 && looksRandom(word));
  return [...named, ...passwords, ...random].filter(
    (value) => value.length >= MIN_LENGTH && !PLACEHOLDER.test(value) && !isPath(value),
  );
}

function secretsInFile(file: string): string[] {
  const stat = statOf(file);
  if (!stat || stat.isDirectory() || stat.size > MAX_FILE_BYTES) return [];
  const text = readWritten(file).replaceAll("\r\n", "\n");
  const assigned = [...text.matchAll(ASSIGNMENT)].map(([, name = "", ...values]): [string, string | undefined] => [
    name,
    values.find(Boolean),
  ]);
  return secretsAmong([...assigned, ...(DOTENV.test(file) ? Object.entries(parseEnv(text)) : [])], text);
}

function settingsFiles(checkout: string): string[] {
  return ignoredIn(checkout).flatMap((path) => {
    if (FOLDER_OF_SECRETS.test(path)) return listFolder(join(checkout, path)).map((name) => join(checkout, path, name));
    return DOTENV.test(path) || SETTINGS.test(path) ? join(checkout, path) : [];
  });
}

/** A value as a log, a fixture or an address may spell it. */
const spellingsOf = (value: string): string[] =>
  unique([
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
    Buffer.from(value).toString("base64").replace(/=+$/, ""),
  ]);

/** The values of the secrets that a checkout's code can read. */
export class SecretValues {
  private readonly values: string[];
  private readonly inRepository = new Map<string, boolean>();

  constructor(
    private readonly checkout: string,
    { env }: Pick<Machine, "env">,
  ) {
    const inFiles = isCheckout(checkout) ? settingsFiles(checkout).flatMap(secretsInFile) : [];
    const inVariables = secretsAmong(Object.entries(env), Object.values(env).join("\n"));
    this.values = highestFirst(unique([...inFiles, ...inVariables]), ({ length }) => length);
  }

  /** One that the default branch holds, as in `.env.example`, is no secret. */
  private isCommitted(value: string): boolean {
    return this.inRepository.getOrInsertComputed(value, () => {
      const commit = defaultBranchOf(this.checkout)?.commit ?? "HEAD";
      return runGit(this.checkout, ["grep", "-qF", "-f", "-", commit, "--"], { input: value }).status === 0;
    });
  }

  /** The spellings of secrets that a text holds. */
  foundIn(text: string): string[] {
    return this.values.flatMap((value) => {
      const found = spellingsOf(value).filter((spelling) => text.includes(spelling));
      return found.length > 0 && !this.isCommitted(value) ? found : [];
    });
  }

  /** The starts of secrets that were cut off, as a long line of a log is. */
  private stumpsIn(text: string): string[] {
    return this.values.flatMap((value) => {
      if (!text.includes(value.slice(0, MIN_LENGTH)) || this.isCommitted(value)) return [];
      const starts = Array.from({ length: Math.min(value.length, 200) - MIN_LENGTH }, (_, at) =>
        value.slice(0, at + MIN_LENGTH),
      );
      return starts.filter((start) => text.includes(`${start}…`) || text.includes(`${start}...`)).reverse();
    });
  }

  hiddenIn(text: string): string {
    const hide = (within: string, secrets: string[]): string =>
      secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), within);
    const whole = hide(text, this.foundIn(text));
    return hide(whole, this.stumpsIn(whole));
  }
}
