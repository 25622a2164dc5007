import { posix } from "node:path";
import type { Call, Printed } from "../call";
import { UNKNOWN } from "../effects";
import type { ShellScope } from "./scope";

/** A command that changes the shell that runs it. `evaluate` follows a script in that same shell. */
type Builtin = (call: Call, scope: ShellScope, evaluate: (script: string) => Printed) => Printed;

const changeFolder: Builtin = (call, scope) => {
  const [folder = scope.variables.HOME] = call.options().operands;
  const target = call.path((folder === "-" ? scope.variables.OLDPWD : folder) ?? UNKNOWN);
  scope.changeFolder(posix.normalize(target));
};

const forget: Builtin = (call, scope) => {
  for (const name of call.options("-d -n -s -u").operands) scope.variables[name] = UNKNOWN;
};

const declare: Builtin = (call, scope) => {
  for (const arg of call.args) {
    const equals = arg.indexOf("=");
    if (equals > 0) scope.variables[arg.slice(0, equals)] = arg.slice(equals + 1);
  }
};

const source: Builtin = (call, scope, evaluate) => {
  const [file = ""] = call.args;
  call.does("run");
  if (file.endsWith("/bin/activate")) scope.variables.VIRTUAL_ENV = call.path(posix.dirname(file));
  if (file.startsWith("/dev/fd/")) return call.does("unreadable");
  const text = file === "/dev/stdin" ? call.stdin : call.site.analysis.contents.get(call.path(file));
  return text === undefined ? undefined : evaluate(text);
};

export const BUILTINS: Record<string, Builtin | undefined> = Object.assign(Object.create(null), {
  cd: changeFolder,
  pushd: (call, scope, evaluate) => {
    scope.variables.DIRSTACK = scope.cwd;
    changeFolder(call, scope, evaluate);
  },
  popd: (_call, scope) => {
    scope.changeFolder(scope.variables.DIRSTACK ?? UNKNOWN);
    scope.variables.DIRSTACK = UNKNOWN;
  },
  export: declare,
  declare,
  local: declare,
  readonly: declare,
  typeset: declare,
  unset: forget,
  mapfile: forget,
  readarray: forget,
  read: (call, scope) => {
    const names = call.options("-d -n -N -p -t -u").operands;
    const line = call.stdin?.trim() ?? UNKNOWN;
    for (const name of names) scope.variables[name] = names.length === 1 && !line.includes("\n") ? line : UNKNOWN;
  },
  set: (call, scope) => {
    if (call.args.includes("--")) scope.setArguments(call.options().tail);
  },
  shift: (_call, scope) => scope.setArguments(Array(9).fill(UNKNOWN)),
  eval: (call, _scope, evaluate) => evaluate(call.args.join(" ")),
  source,
  ".": source,
  trap: (call) => {
    const [script = "-", signal] = call.options().operands;
    if (script !== "-" && signal) call.shell(script);
  },
  alias: (call) => {
    for (const arg of call.args) if (arg.includes("=")) call.shell(arg.slice(arg.indexOf("=") + 1));
  },
} satisfies Record<string, Builtin>);
