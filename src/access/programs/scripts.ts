import { readText } from "../../core/read";
import { fieldsOf, parseLine, textOf } from "../../core/values";
import type { Call } from "../call";
import { nativePath } from "../zones";

// A project's scripts and tasks are let through, unless their name or a flag says plainly that they rewrite or ship.
const REWRITING_TASK =
  /(^|[-_:.])(fix|autofix|format|fmt|prettier|prettify|write|apply|bump|upgrade|update|codegen|generate|gen|regen|tidy|autocorrect|bless)([-_:.]|$)/;
const SHIPPING_TASK = /(^|[-_:.])(deploy|publish)([-_:.]|$)|^release($|[:.])/;
const DATABASE_TASK =
  /(^|[-_:])(migrate|seed|rollback|flush|loaddata|createsuperuser)([-_:]|$)|^db:(drop|reset|create|setup|push|prepare|schema:load)/;
const REPORTING_TASK = /(^|[-_:.])(check|verify|validate|dry|diff|status|list)([-_:.]|$)|^test[-_](?!update)/;
const REWRITING_FLAG =
  /^(--(fix|write|in-?place|autofix|auto-?correct(-all)?|apply|bless|update-?snap(shot)?s?|snapshot-update|test-update-snapshots|update-(goldens?|baseline)|force-regen|regen-all)|-update)(=(?!false|none).*)?$/i;
const REPORTING_FLAG = /^--(check|dry-?run|list|plan|pretend|help|version)$/;

const spelledOut = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase();

/** A named task of make, npm, Gradle and the like. */
export function runTask(outer: Call, name: string, args: readonly string[] = []): void {
  const call = outer.with(name);
  const task = spelledOut(name);
  call.does("run");
  if (args.some((arg) => REPORTING_FLAG.test(arg))) return;
  const flag = args.find((arg) => REWRITING_FLAG.test(arg) || (arg === "-u" && /test|jest|e2e|spec/.test(task)));
  if (flag) return call.with(flag).write(".", "tree");
  if (REPORTING_TASK.test(task) && !/[-_:]fix$/.test(task)) return;
  if (SHIPPING_TASK.test(task)) call.does("remote");
  else if (DATABASE_TASK.test(task)) call.does("system");
  else if (REWRITING_TASK.test(task)) call.write(".", "tree");
}

/** A script of package.json. Where the file can be read, `"lint": "eslint --fix"` counts as the fix that it is. */
export function runPackageScript(call: Call, name: string, args: readonly string[]): void {
  const manifest = parseLine(readText(nativePath(call.path("package.json"))) ?? "");
  const script = /^(test|build)/.test(name) ? [] : (textOf(fieldsOf(manifest?.scripts)[name])?.split(/\s+/) ?? []);
  runTask(call, name, [...args, ...script]);
}

/** A program that no table lists, or a script file. */
export function runScript(call: Call): void {
  const [verb = "", ...rest] = call.args;
  if (/^(manage\.py|django-admin|artisan|console)$/.test(call.name)) return runTask(call, verb, rest);
  call.does("run");
  const flag = call.args.find((arg) => REWRITING_FLAG.test(arg));
  if (flag && !call.args.some((arg) => REPORTING_FLAG.test(arg))) call.with(flag).write(".", "tree");
  else if (/^(deploy|publish|release)\.\w+$/.test(call.name)) runTask(call, call.name.split(".")[0] ?? "", call.args);
}
