import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../core/errors";
import { isAside, isTest, isVendored, listFiles, nameOf } from "../core/files";
import { gitSettings, ignoredIn } from "../core/git";
import type { Machine } from "../core/machine";
import { unlessMissing } from "../core/read";
import { IN_FENCE } from "../core/roles";
import { readWritten } from "../core/text";
import { firstFew } from "../core/values";
import { fenceOf } from "../fence";
import type { Content } from "../patch/content";
import { type Contents, pathsIn, withText } from "../patch/content";
import { linksLeaving } from "./links";

// A test's teardown empties whatever database its settings name. So a copy gets such settings only on the user's word.

export const DATABASE_SETTING = "away-team.database";
export type DatabaseAnswer = "use" | "hide";

const MAX_SETTINGS_BYTES = 200_000;
const DOTENV = /^\.env|\.env$/i;
const SETTINGS_FILE =
  /^\.env|\.env$|(config|settings|secrets|database|local|application|parameters).*\.(ya?ml|json|toml|ini|properties|py|php|exs|[cm]?[jt]s)$/i;
const ADDRESS = /\b((postgres(ql)?|mysql|mariadb|mongodb|rediss?|mssql|sqlserver|oracle)(\+\w+)?:\/\/|jdbc:\w+:)/i;
/** A database in a file that no copy holds. */
const FILE_OUTSIDE =
  /\bsqlite3?:\/{4}[^\s"']*|(?<=[=:"'\s])(\/(?!\/)|~\/|\.\.\/)(?<!:\/+)[^\s"']*\.(db|sqlite3?|duckdb)\b|\bfile:\/[^\s"']*\.(db|sqlite3?)\b/i;
const DATABASE_KEY =
  /^\W*(export\s+)?(\w+_)?(db_(host|name|database|url)|database(_(url|uri|name|host))?|pg(host|database|service)|(mysql|postgres|redis|mongo(db)?)_(host|db|database))["']?\s*(=>?|:)\s*(?!["']?(file:|sqlite|:memory:))["']?[^\s"'#{[]/i;
const FOR_TESTS = /(^|[\W_])test(ing)?($|[\W_])/i;

/** Whether a line of settings names a database that may hold the user's data. */
export function namesDatabase(line: string): boolean {
  if (/^\s*(#|\/\/|;)/.test(line)) return false;
  const [key = ""] = line.split(/[=:]/);
  const name = line.split("?")[0]?.split(/[/=:]/).at(-1) ?? "";
  if (FOR_TESTS.test(key) || FOR_TESTS.test(name)) return false;
  return ADDRESS.test(line) || FILE_OUTSIDE.test(line) || DATABASE_KEY.test(line);
}

/** Django makes a test database of its own beside the one that it is told of, and so does Rails from its own file. */
function isFrameworks(line: string, path: string, checkout: string): boolean {
  if (path.endsWith("config/database.yml")) return true;
  return existsSync(join(checkout, "manage.py")) && !/redis|mongo/i.test(line);
}

const linesOf = (checkout: string, path: string): string[] => readWritten(`${checkout}/${path}`).split(/\r?\n/);

/** In a file that the team shares, only a whole address counts, unless the file is a dotenv one. */
function isDatabaseLine(line: string, path: string, checkout: string, isTracked: boolean): boolean {
  // A path into the checkout leads into the copy.
  const moved = isTracked ? line : line.replaceAll(`${checkout}/`, "./");
  const counts = !isTracked || DOTENV.test(nameOf(path)) || ADDRESS.test(line);
  return counts && namesDatabase(moved) && !isFrameworks(line, path, checkout);
}

interface SettingsFile {
  path: string;
  isTracked: boolean;
}

const SAMPLE = /\b(example|sample|template|dist|ci|prod(uction)?)\b/i;

function settingsFiles(checkout: string): SettingsFile[] {
  const isSettings = (path: string): boolean => SETTINGS_FILE.test(nameOf(path)) && !FOR_TESTS.test(nameOf(path));
  const isInUse = (path: string): boolean =>
    !SAMPLE.test(nameOf(path)) && !isTest(path) && !isAside(path) && !isVendored(path);
  const ignored = ignoredIn(checkout)
    .filter(isSettings)
    .map((path) => ({ path, isTracked: false }));
  const tracked = listFiles(checkout)
    .filter((path) => isSettings(path) && isInUse(path))
    .map((path) => ({ path, isTracked: true }));
  return [...ignored, ...tracked].filter(({ path, isTracked }) => {
    const stat = unlessMissing(() => statSync(join(checkout, path)));
    return (
      stat?.isFile() &&
      stat.size <= MAX_SETTINGS_BYTES &&
      linesOf(checkout, path).some((line) => isDatabaseLine(line, path, checkout, isTracked))
    );
  });
}

const variablesIn = ({ env }: Machine, checkout: string): string[] =>
  Object.keys(env).filter((name) => isDatabaseLine(`${name}=${env[name] ?? ""}`, ".env", checkout, false));

export function databaseAnswer(checkout: string): DatabaseAnswer | undefined {
  const answer = gitSettings(checkout, DATABASE_SETTING).at(-1)?.toLowerCase();
  if (answer === undefined || answer === "use" || answer === "hide") return answer;
  throw new UserError(`git config ${DATABASE_SETTING} is ${answer}, and can be use or hide.`);
}

const placesNamingDatabase = (checkout: string, machine: Machine): string[] => [
  ...pathsIn(settingsFiles(checkout)),
  ...variablesIn(machine, checkout).map((name) => `$${name}`),
];

export const namesAnyDatabase = (checkout: string, machine: Machine): boolean =>
  placesNamingDatabase(checkout, machine).length > 0;

/** With no fence, a test can write through a link that leaves the checkout. */
const openLinks = (checkout: string, machine: Machine): string[] =>
  fenceOf(checkout, machine).program || machine.env[IN_FENCE] ? [] : pathsIn(linksLeaving(checkout));

/** What must be asked before tests run here, unless they can reach no data of the user's, or the user has answered. */
export function databaseQuestion(checkout: string, machine: Machine): string | undefined {
  if (databaseAnswer(checkout)) return undefined;
  const [places, links] = [placesNamingDatabase(checkout, machine), openLinks(checkout, machine)];
  const dangers = [
    places.length > 0 && `A database is named in ${firstFew(places, 4)}, and tests can empty it.`,
    links.length > 0 && `The link ${firstFew(links, 4)} leads out of the checkout, and tests can write through it.`,
  ];
  return dangers.filter(Boolean).join(" ") || undefined;
}

/** The files, variables and links that tests go without, until the user allows them. */
export const hiddenFromTests = (checkout: string, machine: Machine): string[] =>
  databaseAnswer(checkout) === "use"
    ? []
    : [...placesNamingDatabase(checkout, machine), ...openLinks(checkout, machine)];

export const HOW_TO_ANSWER = `Run \`git config ${DATABASE_SETTING} hide\` to test without those settings, or \`git config ${DATABASE_SETTING} use\` to let tests use them.`;

const WHOLE_ADDRESS = new RegExp(`(${ADDRESS.source})[^\\s"'\`]*`, "gi");

/** A dotenv file loses those lines, a file of the team's keeps its shape with an address that leads nowhere, and any other goes. */
function withoutDatabase({ path, isTracked }: SettingsFile, checkout: string): Content | null {
  const isDotenv = DOTENV.test(nameOf(path));
  if (!isDotenv && !isTracked) return null;
  const lines = linesOf(checkout, path).flatMap((line) => {
    if (!isDatabaseLine(line, path, checkout, isTracked)) return line;
    return isDotenv ? [] : line.replace(WHOLE_ADDRESS, "$1hidden.invalid/hidden");
  });
  return withText({ mode: "100644", data: "" }, lines.join("\n"));
}

/** The files that a copy has in place of the checkout's, so that its tests reach no data of the user's. */
export function withoutDatabaseFiles(checkout: string, machine: Machine): Contents {
  if (databaseAnswer(checkout) === "use") return new Map();
  return new Map([
    ...settingsFiles(checkout).map((file) => [file.path, withoutDatabase(file, checkout)] as const),
    ...openLinks(checkout, machine).map((path) => [path, null] as const),
  ]);
}

/** The same machine, without the variables that name a database. */
export function withoutDatabaseVariables(machine: Machine, checkout: string): Machine {
  const names = variablesIn(machine, checkout);
  if (names.length === 0 || databaseAnswer(checkout) === "use") return machine;
  return { ...machine, env: { ...machine.env, ...Object.fromEntries(names.map((name) => [name, undefined])) } };
}
