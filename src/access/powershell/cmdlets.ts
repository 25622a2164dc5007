import { posix } from "node:path";
import { words } from "../../core/values";
import type { Call, Rule } from "../call";
import { UNKNOWN, type WriteKind } from "../effects";
import { endProcesses } from "../programs/machine";
import { request } from "../programs/network";
import { does, install, lookUp, reads, remote, runs, type Table, when, writesHere } from "../programs/rules";

const SWITCHES = words(
  "force recurse append nonewline passthru whatif confirm verbose noclobber notypeinformation raw file directory usebasicparsing wait nonewwindow update",
);

/** A cmdlet's arguments. Parameter names ignore case and may be cut short. */
export class Parameters {
  readonly positional: string[] = [];
  private readonly named = new Map<string, string>();

  constructor(args: string[]) {
    for (let at = 0; at < args.length; at++) {
      const [, name, attached] = /^-([a-z]\w*)(?::(.*))?$/is.exec(args[at] ?? "") ?? [];
      const key = name?.toLowerCase();
      if (key === undefined) this.positional.push(args[at] ?? "");
      else if (/^(rf|fr|p)$/.test(key) || SWITCHES.some((known) => known.startsWith(key))) this.named.set(key, "");
      else this.named.set(key, attached ?? args[++at] ?? "");
    }
  }

  get(names: string): string | undefined {
    return [...this.named].find(([key, value]) => value && words(names).some((name) => name.startsWith(key)))?.[1];
  }

  /** The path that the cmdlet works on, and its other positional arguments. */
  split(piped?: string): [path: string, rest: string[]] {
    const named = this.get("path literalpath filepath");
    if (named) return [named, this.positional];
    return [this.positional[0] ?? piped ?? UNKNOWN, this.positional.slice(1)];
  }
}

/** Variables, aliases and functions are drives too, and changing those touches no file. */
const isFile = (path: string): boolean => !/^(env|variable|alias|function):/i.test(path);

const writes =
  (how: WriteKind): Rule =>
  (call) => {
    const parameters = new Parameters(call.args);
    if (parameters.get("variable")) return;
    const [path, rest] = parameters.split(how === "remove" ? call.stdin : undefined);
    call.write((how === "file" ? [path] : [path, ...rest]).filter(isFile), how);
  };

function destinationOf(call: Call): string {
  const parameters = new Parameters(call.args);
  const [first, rest] = parameters.split(call.stdin);
  return (
    parameters.get("destinationpath") ??
    rest.at(-1) ??
    (call.stdin !== undefined && parameters.positional.length > 0 ? first : ".")
  );
}

function newItem(call: Call): string {
  const parameters = new Parameters(call.args);
  const name = parameters.get("name");
  const path = name ? `${parameters.split(".")[0]}/${name}` : parameters.split()[0];
  if (isFile(path)) call.write(path, /^d/i.test(parameters.get("itemtype type") ?? "") ? "folder" : "file");
  return path;
}

function webRequest(call: Call): void {
  const parameters = new Parameters(call.args);
  request(call, parameters.get("method") ?? "GET", [parameters.get("uri") ?? parameters.positional[0] ?? ""]);
  call.write(parameters.get("outfile"));
}

function startProcess(call: Call): void {
  const parameters = new Parameters(call.args);
  const [program, rest] = parameters.split();
  call.write([parameters.get("redirectstandardoutput") ?? "", parameters.get("redirectstandarderror") ?? ""]);
  call
    .in(parameters.get("workingdirectory"))
    .powershell([program, parameters.get("argumentlist") ?? "", ...rest].join(" "));
}

const CMDLETS: Table = {
  "set-content add-content clear-content out-file tee-object export-csv export-clixml set-item set-itemproperty set-acl start-transcript sc ac clc tee epcsv si sp":
    writes("file"),
  "remove-item ri rm del erase rd rmdir": writes("remove"),
  "mkdir md": writes("folder"),
  "new-item ni": newItem,
  "copy-item cpi cp copy xcopy robocopy expand-archive compress-archive": (call) => call.write(destinationOf(call)),
  "move-item mi mv move": (call) => {
    call.write(new Parameters(call.args).split(call.stdin)[0], "remove");
    call.write(destinationOf(call));
  },
  "rename-item rni ren": (call) => call.write(new Parameters(call.args).split(call.stdin)[0], "remove"),
  "new-temporaryfile": (call) => {
    const path = `${call.site.analysis.around.temp}/tmp.tmp`;
    call.write(path);
    return path;
  },
  "invoke-webrequest invoke-restmethod iwr irm": webRequest,
  "invoke-expression iex": (call) =>
    call.powershell(new Parameters(call.args).get("command") ?? call.args[0] ?? call.stdin ?? UNKNOWN),
  "start-process saps start": startProcess,
  "join-path": (call) => call.args.filter((arg) => !/^-[a-z]/i.test(arg)).join("/"),
  "split-path": (call) => (call.args.length === 1 ? posix.dirname(call.args[0] ?? "") : undefined),
  "get-location gl pwd": (call) => call.site.cwd,
  "resolve-path get-item gi": (call) => new Parameters(call.args).split(call.stdin)[0],
  "get-childitem gci ls dir": (call) => `${new Parameters(call.args).split(".")[0]}/${UNKNOWN}`,
  "write-output echo write": (call) => call.args.join("\n"),
  "where-object where ? sort-object sort select-object select": (call) => call.stdin,
  "foreach-object foreach % gc cat type sls measure group ft fl fw gm gcm compare diff sleep cls new-object new-timespan new-guid start-sleep set-strictmode set-variable add-member import-csv import-clixml join-string invoke-command":
    reads,
  "stop-process kill spps": (call) => {
    const parameters = new Parameters(call.args);
    if (parameters.get("name processname")) call.does("kill");
    else endProcesses(call, [parameters.get("id") ?? parameters.positional[0] ?? UNKNOWN]);
  },
  "get-process gps ps get-nettcpconnection get-ciminstance": (call) => {
    if (!new Parameters(call.args).get("id")) call.site.analysis.hasListedProcesses = true;
  },
  "stop-service restart-service": does("kill"),
  "restart-computer stop-computer set-executionpolicy": does("machine"),
  "clear-disk format-volume clear-recyclebin": does("destroy"),
  "invoke-sqlcmd": (call) => call.exec(["sqlcmd", "-Q", new Parameters(call.args).get("query") ?? call.args[0] ?? ""]),
  "import-module add-type invoke-pester": runs,
  "invoke-scriptanalyzer": when(/^-fix$/i, writesHere),
};

/** Cmdlets that are not listed are judged by their verb, which PowerShell's naming rules make reliable. */
const VERBS: Table = {
  "get test select measure format convertto convertfrom convert compare group out write read find search show resolve wait":
    reads,
  "install uninstall update save": install,
  "set new remove clear add rename move copy stop restart enable disable register unregister export": does("system"),
  publish: remote,
};

export function cmdletRule(name: string, args: string[]): Rule | undefined {
  if (name.includes("-") && args.some((arg) => /^-whatif$/i.test(arg))) return reads;
  if (/^(?!get|test|find)[a-z]+-(az|ec2|s3|rds|gc[es])[a-z]+$/.test(name)) return remote;
  return lookUp(CMDLETS, name) ?? (/^[a-z]+-[a-z]+$/.test(name) ? lookUp(VERBS, name.split("-")[0] ?? "") : undefined);
}

/** Calls of .NET methods that change files, with the argument that each one writes. */
export const METHODS: [pattern: RegExp, argument: number | "all"][] = [
  [
    /\[(system\.)?io\.(file|directory)\]::(write|append|create|delete|openwrite|set)\w*$|streamwriter(\]::new)?$|\.save$/i,
    0,
  ],
  [/\[(system\.)?io\.(file|directory)\]::(move|replace)$/i, "all"],
  [/\[(system\.)?io\.file\]::copy$|\.downloadfile$|::(extractto|createfrom)directory$/i, 1],
];
