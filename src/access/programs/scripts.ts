import { readText } from "../../core/read";
import { fieldsOf, parseLine, textOf } from "../../core/values";
import type { Call } from "../call";
import { nativePath } from "../zones";

// A project's scripts and tasks are let through, unless their name or a flag says plainly what they do.
const word = (words: string): RegExp => new RegExp(`(^|[-_:.])(${words.replaceAll(" ", "|")})([-_:.]|$)`);
const REWRITING_TASK = word(
  "fix autofix format fmt prettier prettify write apply bump upgrade update codegen generate gen regen tidy autocorrect bless",
);
const SCAFFOLDING_TASK =
  /^(make(:|migrations|messages)|start(app|project)$|squashmigrations|phx\.(gen|new)|ecto\.gen)|^db:(.*:)?(make|new|add|init|revision|merge|format|pull|introspect|generate|gen)(:|$)|migration:create/;
const SHIPPING_TASK =
  /(^|[-_:.])(deploy|publish)([-_:.](?!to-maven-local|local)|$)|^release($|[:.])|^(ship|upload-archives|jib)$|^(docker|image)[-_:]push/;
const DATA = word("db database schema migrate migration migrations ecto doctrine prisma fixtures seed seeds");
const DATA_LOSS = word(
  "drop drop-all reset fresh refresh wipe purge nuke truncate clean destroy down downgrade rollback revert undo redo replant zero load",
);
const DATABASE_TASK =
  /(^|[-_:.])(migrate|seed|loaddata|createsuperuser)([-_:]|$)|^(db|ecto)[:.](.*:)?(create|setup|push|prepare|up|upgrade|update|run|apply|deploy|stamp|sync|execute|latest)(:|$)/;
const REPORTING_TASK =
  /(^|[-_:.])(check|verify|validate|dry|diff|status|list|info|history|current|show|version)([-_:.]|$)|^test[-_](?!update)/;
const REWRITING_FLAG =
  /^(--(fix|write|in-?place|autofix|auto-?correct(-all)?|apply|bless|update-?snap(shot)?s?|snapshot-update|test-update-snapshots|update-(goldens?|baseline)|force-regen|regen-all)|-update)(=(?!false|none).*)?$/i;
const REPORTING_FLAG = /^--(check|dry-?run|list|plan|pretend|help|version|sql|dump-sql)(=true)?$/;
const LOSING_FLAG = /^(--(force-reset|accept-data-loss)|zero)$/;

const spelledOut = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase();

export const isReporting = (args: readonly string[]): boolean => args.some((arg) => REPORTING_FLAG.test(arg));

/** A change to a database. One that is there for tests holds nothing of the user's. */
export function changeData(call: Call, destroys: boolean): void {
  const { variables = {} } = call.site;
  const settings = ["RAILS_ENV", "RACK_ENV", "MIX_ENV", "NODE_ENV", "APP_ENV"].map((name) => variables[name] ?? "");
  const names = [call.name.split(" ").at(-1) ?? "", ...call.args.filter((arg) => !/\s/.test(arg)), ...settings];
  if (names.some((name) => /(^|[_:=/-])test(ing)?($|[_:])/.test(name))) return call.does("run");
  call.does(destroys ? "destroy" : "system");
}

/** A named task of make, npm, Gradle and the like. */
export function runTask(outer: Call, name: string, args: readonly string[] = []): void {
  const call = outer.with(name);
  const task = spelledOut(name);
  call.does("run");
  if (isReporting(args)) return;
  const flag = args.find((arg) => REWRITING_FLAG.test(arg) || (arg === "-u" && /test|jest|e2e|spec/.test(task)));
  if (flag) return call.with(flag).write(".", "tree");
  if (REPORTING_TASK.test(task) && !/[-_:]fix$/.test(task)) return;
  const isLoss =
    (DATA.test(task) && (DATA_LOSS.test(task) || args.some((arg) => LOSING_FLAG.test(arg)))) ||
    /^(flush|reset_db|flyway[-:]clean)$/.test(task);
  if (SCAFFOLDING_TASK.test(task)) call.write(".", "tree");
  else if (isLoss || DATABASE_TASK.test(task)) changeData(call, isLoss);
  else if (SHIPPING_TASK.test(task)) call.does("remote");
  else if (REWRITING_TASK.test(task)) call.write(".", "tree");
}

const IRREVERSIBLE = ["destroy", "kill", "remote", "merge", "force-push"];

/** A script of package.json. Where the file can be read, `"lint": "eslint --fix"` counts as the fix that it is. */
export function runPackageScript(call: Call, name: string, args: readonly string[]): void {
  const manifest = parseLine(readText(nativePath(call.path("package.json"))) ?? "");
  const script = /^(test|build)/.test(name) ? "" : (textOf(fieldsOf(manifest?.scripts)[name]) ?? "");
  runTask(call, name, [...args, ...script.split(/\s+/)]);
  if (!script || isReporting(args)) return;
  // What a script writes is the project's own business, but not what cannot be taken back.
  const { effects } = call.site.analysis;
  const from = effects.length;
  call.shell(script);
  effects.push(
    ...effects.splice(from).filter((effect) => effect.kind === "action" && IRREVERSIBLE.includes(effect.action)),
  );
}

/** A program that no table lists, or a script file. */
export function runScript(call: Call): void {
  const [verb = "", ...rest] = call.args;
  if (/^(manage\.py|django-admin|artisan|console|ace)$/.test(call.name)) return runTask(call, verb, rest);
  if (/^(flask|wp)$/.test(call.name) && verb === "db")
    return runTask(call, `db:${call.name === "flask" && rest[0] === "migrate" ? "revision" : rest[0]}`, rest);
  call.does("run");
  const flag = call.args.find((arg) => REWRITING_FLAG.test(arg));
  if (flag && !isReporting(call.args)) call.with(flag).write(".", "tree");
  else if (/^(deploy|publish|release|(reset|drop)[-_]db|db[-_](reset|drop))([-_]\w+)?\.\w+$/.test(call.name))
    runTask(call, call.name.split(".")[0] ?? "", call.args);
}
