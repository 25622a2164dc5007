import { statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../core/errors";
import { nameOf } from "../core/files";
import { gitSettings, ignoredIn } from "../core/git";
import type { Machine } from "../core/machine";
import { unlessMissing } from "../core/read";
import { readWritten } from "../core/text";
import { firstFew } from "../core/values";
import { type Contents, withText } from "../patch/content";

// A test's teardown empties whatever database its settings name. So a copy gets such settings only on the user's word.

export const DATABASE_SETTING = "away-team.database";
export type DatabaseAnswer = "use" | "hide";

const MAX_SETTINGS_BYTES = 200_000;
const DOTENV = /^\.env|\.env$/i;
const SETTINGS_FILE =
  /^\.env|\.env$|(config|settings|secrets|database|local|application|parameters).*\.(ya?ml|json|toml|ini|properties|py|php|exs|[cm]?[jt]s)$/i;
const ADDRESS = /\b((postgres(ql)?|mysql|mariadb|mongodb|rediss?|mssql|sqlserver|oracle)(\+\w+)?:\/\/|jdbc:\w+:)/i;
const SQLITE_BY_PATH = /\bsqlite3?:\/{4}/i;
const DATABASE_KEY =
  /^\W*(export\s+)?(\w+_)?(db_(host|name|database|url)|database(_(url|uri|name|host))?|pg(host|database|service)|(mysql|postgres|redis|mongo(db)?)_(host|db|database))["']?\s*(=>?|:)\s*(?!["']?(file:|sqlite|:memory:))["']?[^\s"'#{[]/i;
const FOR_TESTS = /(^|[\W_])test(ing)?($|[\W_])/i;

/** Whether a line of settings names a database that may hold the user's data. */
export function namesDatabase(line: string): boolean {
  if (/^\s*(#|\/\/|;)/.test(line)) return false;
  const [key = ""] = line.split(/[=:]/);
  const name = line.split("?")[0]?.split(/[/=:]/).at(-1) ?? "";
  if (FOR_TESTS.test(key) || FOR_TESTS.test(name)) return false;
  return ADDRESS.test(line) || SQLITE_BY_PATH.test(line) || DATABASE_KEY.test(line);
}

const linesOf = (checkout: string, path: string): string[] => readWritten(`${checkout}/${path}`).split(/\r?\n/);

function settingsFiles(checkout: string): string[] {
  return ignoredIn(checkout).filter((path) => {
    if (!SETTINGS_FILE.test(nameOf(path)) || FOR_TESTS.test(nameOf(path))) return false;
    const stat = unlessMissing(() => statSync(join(checkout, path)));
    return stat?.isFile() && stat.size <= MAX_SETTINGS_BYTES && linesOf(checkout, path).some(namesDatabase);
  });
}

const variablesIn = ({ env }: Machine): string[] =>
  Object.keys(env).filter((name) => namesDatabase(`${name}=${env[name] ?? ""}`));

export function databaseAnswer(checkout: string): DatabaseAnswer | undefined {
  const answer = gitSettings(checkout, DATABASE_SETTING).at(-1)?.toLowerCase();
  if (answer === undefined || answer === "use" || answer === "hide") return answer;
  throw new UserError(`git config ${DATABASE_SETTING} is ${answer}, and can be use or hide.`);
}

const placesNamingDatabase = (checkout: string, machine: Machine): string[] => [
  ...settingsFiles(checkout),
  ...variablesIn(machine).map((name) => `$${name}`),
];

export const namesAnyDatabase = (checkout: string, machine: Machine): boolean =>
  placesNamingDatabase(checkout, machine).length > 0;

/** What must be asked before tests run here, unless nothing names a database or the user has answered. */
export function databaseQuestion(checkout: string, machine: Machine): string | undefined {
  if (databaseAnswer(checkout)) return undefined;
  const places = placesNamingDatabase(checkout, machine);
  return places.length > 0 ? `A database is named in ${firstFew(places, 4)}, and tests can empty it.` : undefined;
}

export const HOW_TO_ANSWER = `Run \`git config ${DATABASE_SETTING} hide\` to test without those settings, or \`git config ${DATABASE_SETTING} use\` to let tests use them.`;

/** The ignored settings files as a copy may have them: a dotenv file without those lines, and any other not at all. */
export function withoutDatabaseFiles(checkout: string): Contents {
  if (databaseAnswer(checkout) === "use") return new Map();
  return new Map(
    settingsFiles(checkout).map((path) => {
      const kept = linesOf(checkout, path).filter((line) => !namesDatabase(line));
      return [path, DOTENV.test(nameOf(path)) ? withText({ mode: "100644", data: "" }, kept.join("\n")) : null];
    }),
  );
}

/** The same machine, without the variables that name a database. */
export function withoutDatabaseVariables(machine: Machine, checkout: string): Machine {
  const names = variablesIn(machine);
  if (names.length === 0 || databaseAnswer(checkout) === "use") return machine;
  return { ...machine, env: { ...machine.env, ...Object.fromEntries(names.map((name) => [name, undefined])) } };
}
