import { words } from "../../core/values";
import type { Call, Rule } from "../call";
import type { Action, WriteKind } from "../effects";
import type { Syntax } from "../options";

/** Rules by name. A key may hold several names, separated by spaces. */
export type Table<T = Rule> = Record<string, T>;

export function lookUp<T>(table: Table<T>, name: string): T | undefined {
  // Scanning the keys costs less than building an index, in a process that looks up a few names and exits.
  const padded = ` ${name} `;
  const key = /^\S+$/.test(name) ? Object.keys(table).find((names) => ` ${names} `.includes(padded)) : undefined;
  return key === undefined ? undefined : table[key];
}

export const isOneOf = (name: string | undefined, names: string): boolean => words(names).includes(name ?? "");

export const reads: Rule = () => {};

export const does =
  (action: Action): Rule =>
  (call) =>
    call.does(action);

export const runs = does("run");

export const install = does("install");
export const remote = does("remote");

export const writesHere: Rule = (call) => call.write(".", "tree");

/** Writes to the value of one of these options, or else to the usual place. */
export const writesTo =
  (options: string, usual: string): Rule =>
  (call) =>
    call.write(call.value(options) ?? usual);

/** One rule if the call has one of these options, or an argument that matches, and another if not. */
export const when =
  (sign: string | RegExp, rule: Rule, otherwise = runs): Rule =>
  (call) =>
    (call.has(sign) ? rule : otherwise)(call);

/** A program that is described by its options alone. Each field is a list of options. */
export interface ToolSpec extends Syntax {
  /** True for a program that runs none of the project's code, which `look` may then use. */
  harmless?: boolean;
  /** Options whose value is a file or folder that the program writes. */
  outputs?: string;
  /** Options that make it change its operands, or true when it always does. */
  rewrites?: string | true;
  /** Options that make it only report. */
  unless?: string;
  /** Operands that are not files, such as the mode of chmod. */
  skip?: number;
  /** What it does to its operands. With none it changes the working directory, unless this is set. */
  how?: WriteKind;
}

export const tool =
  (spec: ToolSpec): Rule =>
  (call) => {
    if (!spec.harmless) call.does("run");
    const options = call.options({ ...spec, valued: `${spec.valued ?? ""} ${spec.outputs ?? ""}` });
    const output = options.which(spec.outputs ?? "");
    call.with(output).write(options.values(spec.outputs ?? ""));
    const flag = spec.rewrites === true ? "" : options.which(spec.rewrites ?? "");
    if (flag === undefined || output || options.has(spec.unless ?? "")) return;
    const files = options.operands.slice(spec.skip ?? 0);
    const isFilter = files.length === 0 && call.stdin !== undefined && spec.rewrites === true;
    if (!isFilter) call.with(flag).write(files.length > 0 || spec.how ? files : ".", spec.how ?? "tree");
  };

export interface Family extends Syntax {
  /** Options that name the folder to work in. */
  folder?: string;
  /** Options that turn every subcommand into a rehearsal. */
  dryRun?: string;
  /** The rule for a subcommand that is not listed. It sees the subcommand as its first argument. */
  otherwise?: Rule;
}

/** A program with subcommands. The key `(none)` is the program on its own. */
export const family =
  (table: Table, spec: Family = {}): Rule =>
  (outer: Call) => {
    const syntax = { ...spec, valued: `${spec.valued ?? ""} ${spec.folder ?? ""}` };
    const [name, ...args] = outer.options({ ...syntax, ordered: true }).operands;
    const all = outer.options(syntax);
    const call = outer.in(all.value(spec.folder ?? ""));
    if (all.has(spec.dryRun ?? "")) return call.does("run");
    const rule = lookUp(table, name ?? "(none)");
    if (rule) return rule(call.with(name, args));
    return (spec.otherwise ?? runs)(call.withArgs(name === undefined ? [] : [name, ...args]));
  };
