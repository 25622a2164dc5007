import { words } from "../../core/values";
import type { Call, Printed, Rule } from "../call";
import { UNKNOWN } from "../effects";
import { pathsUnder } from "./readers";
import { family, install, isOneOf, runs, type Table, when } from "./rules";

interface Wrapper {
  valued?: string;
  /** Operands before the command, such as the duration of timeout. */
  skip?: number;
  folder?: string;
  outputs?: string;
  /** Options whose value is a shell script. */
  script?: string;
  /** The operands are joined and given to a shell. */
  joins?: boolean;
}

/** A program that runs the command in its arguments. */
export const wrapper =
  (spec: Wrapper = {}): Rule =>
  (outer) => {
    const { folder = "", outputs = "", script = "" } = spec;
    const options = outer.options({ valued: `${spec.valued ?? ""} ${folder} ${outputs} ${script}`, ordered: true });
    const call = outer.in(options.value(folder));
    call.write(options.values(outputs));
    const rest = options.operands.slice(spec.skip ?? 0);
    const text = options.value(script) ?? (isOneOf(rest[0], script) ? rest[1] : undefined);
    if (text !== undefined) return call.shell([text, ...(options.has(script) ? rest : [])].join(" "));
    if (spec.joins) return call.shell(rest.join(" "));
    const start = rest.findIndex((arg) => !/^(\w+=|--?$)/.test(arg));
    if (start < 0) return undefined;
    const variables = Object.create(call.site.variables ?? null);
    for (const arg of rest.slice(0, start)) variables[arg.slice(0, arg.indexOf("="))] = arg.slice(arg.indexOf("=") + 1);
    return call.exec(rest.slice(start), { variables });
  };

function xargs(call: Call): void {
  const options = call.options({
    valued: "-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file",
    ordered: true,
  });
  const placeholder =
    options.value("-I -J") ?? (options.has("-i --replace") ? options.value("--replace") || "{}" : undefined);
  const known = words(call.stdin ?? "");
  const items = known.length > 0 ? known : [UNKNOWN];
  const site = { stdin: undefined };
  if (options.operands.length === 0) return;
  if (!placeholder) return void call.exec([...options.operands, ...items], site);
  const lines = known.length > 0 ? (call.stdin ?? "").trim().split("\n") : items;
  for (const line of lines)
    call.exec(
      options.operands.map((arg) => arg.replaceAll(placeholder, () => line)),
      site,
    );
}

function parallel(call: Call): void {
  const { operands } = call.options({ valued: "-j -n -N -a -S --jobs", ordered: true });
  const split = operands.indexOf(":::");
  const command = operands.slice(0, split < 0 ? undefined : split).join(" ");
  const items = split < 0 ? (call.stdin ?? UNKNOWN).trim().split("\n") : operands.slice(split + 1);
  for (const item of items)
    call.shell(/\{[./]*\}/.test(command) ? command.replace(/\{[./]*\}/g, () => item) : `${command} ${item}`);
}

function find(call: Call): Printed {
  const start = call.args.findIndex((arg) => !/^-[HLPE]$/.test(arg));
  const args = call.args.slice(Math.max(0, start));
  const firstTest = args.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = args.slice(0, firstTest < 0 ? undefined : firstTest);
  const found = (starts.length > 0 ? starts : ["."]).map((start) => `${start}/${UNKNOWN}`);
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    if (/^-i?(name|path|regex|wholename)$|^-printf$/.test(arg)) at++;
    else if (arg === "-delete") call.with(arg).write(found, "remove");
    else if (/^-f(print[0f]?|ls)$/.test(arg)) call.with(arg).write(args[++at]);
    else if (/^-(exec|ok)(dir)?$/.test(arg)) {
      const command: string[] = [];
      while (++at < args.length && args[at] !== ";" && !(args[at] === "+" && args[at - 1] === "{}"))
        command.push(args[at] ?? "");
      for (const path of found) {
        const inner = arg.endsWith("dir") ? call.in(path) : call;
        inner.exec(command.map((word) => word.replaceAll("{}", () => (arg.endsWith("dir") ? `./${UNKNOWN}` : path))));
      }
    }
  }
  return pathsUnder(starts);
}

function fd(call: Call): Printed {
  const split = call.args.findIndex((arg) => isOneOf(arg, "-x -X --exec --exec-batch"));
  const own = call.withArgs(call.args.slice(0, split < 0 ? undefined : split));
  const output = pathsUnder(own.options("-e -t -d -E -S --extension --type --exclude").operands.slice(1));
  const command = split < 0 ? [] : call.args.slice(split + 1);
  const withPlaceholder = command.some((arg) => /\{[./]*\}/.test(arg)) ? command : [...command, "{}"];
  if (split >= 0)
    for (const path of words(output ?? ""))
      call.exec(withPlaceholder.map((arg) => arg.replace(/\{[./]*\}/g, () => path)));
  return output;
}

function shell(call: Call): Printed {
  const options = call
    .withArgs(call.args.map((arg) => arg.replace(/^\+(\w+)$/, "-$1")))
    .options({ valued: "-o -O --rcfile", ordered: true });
  const [first, ...rest] = options.operands;
  if (options.has("-n --version --help")) return undefined;
  if (options.has("-c")) return call.shell(first ?? "", rest);
  if (first === undefined || options.has("-s") || isOneOf(first, "- /dev/stdin")) return call.shell(call.stdin ?? "");
  if (first.startsWith("/dev/fd/")) return call.does("unreadable");
  call.does("run");
  const written = call.site.analysis.contents.get(call.path(first));
  return written === undefined ? call.exec([`./${first}`, ...rest]) : call.shell(written, options.operands);
}

function powershell(call: Call): void {
  const at = call.args.findIndex((arg) => /^-(c|command|e|ec|enc|encodedcommand|f|file)$/i.test(arg));
  const flag = call.args[at]?.toLowerCase() ?? "";
  const rest =
    at < 0
      ? call.options({ whole: true, valued: "-ExecutionPolicy", ordered: true }).operands
      : call.args.slice(at + 1);
  if (flag.startsWith("-f")) call.does("run");
  else if (flag.startsWith("-e")) call.powershell(Buffer.from(rest[0] ?? "", "base64").toString("utf16le"));
  else call.powershell(rest.length > 0 && rest[0] !== "-" ? rest.join(" ") : (call.stdin ?? ""));
}

/** cmd.exe's file commands are PowerShell aliases too, once their `/x` switches are gone. */
function cmd(call: Call): void {
  const at = call.args.findIndex((arg) => /^\/\/?[ck]$/i.test(arg));
  const script = call.args.slice(at + 1).join(" ");
  call.powershell(
    script
      .replace(/ \/[a-z](?= |$)/gi, "")
      .replace(/%(\w+)%/g, "$$env:$1")
      .replace(/(?<![&>])&(?!&)/g, ";"),
  );
}

/** `eval "$(pyenv init -)"` and its kin only set up the environment. */
const printsSetup: Rule = (call) => {
  call.does("run");
  return "";
};

const versionManager = family({
  "init env hook activate shellenv export shell.bash": printsSetup,
  "exec x": wrapper(),
  "install uninstall global default": install,
  local: (call) => (call.args.length > 0 ? call.write(".") : runs(call)),
});

export const WRAPPERS: Table = {
  "sh bash zsh dash ksh ash fish": shell,
  xargs,
  "find gfind": find,
  "fd fdfind": fd,
  parallel,
  env: wrapper({ valued: "-u --unset", folder: "-C --chdir", script: "-S --split-string" }),
  "timeout gtimeout": wrapper({ valued: "-s -k --signal --kill-after", skip: 1 }),
  time: wrapper({ valued: "-f --format", outputs: "-o --output" }),
  command: (call) => (/^-[vV]/.test(call.args[0] ?? "") ? call.args[1] : wrapper()(call)),
  "nohup setsid builtin busybox unbuffer chronic caffeinate cross-env winpty wsl shx": wrapper(),
  exec: wrapper({ valued: "-a" }),
  "nice ionice stdbuf": wrapper({ valued: "-n -c -i -o -e" }),
  "sudo doas": wrapper({ valued: "-u -g -h -p -C -U --user --group", folder: "-D --chdir" }),
  "su runuser": (call) => call.shell(call.value("-c --command") ?? call.stdin ?? ""),
  "taskset chrt faketime": wrapper({ skip: 1 }),
  flock: wrapper({ valued: "-w -E", skip: 1, script: "-c --command" }),
  "strace ltrace": wrapper({ valued: "-e -p -s -u -E -P", outputs: "-o --output" }),
  valgrind: wrapper({ outputs: "--log-file --xml-file" }),
  "xvfb-run": wrapper({ valued: "-n -s -f -e" }),
  "dotenv dotenvx env-cmd": (call) =>
    wrapper({ valued: "-e -f -v" })(call.withArgs(call.args.filter((arg, at) => at > 0 || arg !== "run"))),
  "doppler op infisical foreman aws-vault": when(/^--$/, (call) => call.exec(call.options().tail)),
  "c8 nyc": wrapper({ valued: "-r --reporter" }),
  watch: wrapper({ valued: "-n --interval", joins: true }),
  script: (call) => {
    const options = call.options("-c --command");
    call.write(options.operands[0] ?? "typescript");
    call.shell(options.value("-c --command") ?? options.operands.slice(1).join(" "));
  },
  "hyperfine concurrently": (call) => {
    const options = call.options("-w -r -n -p -s -c --warmup --runs --prepare --setup --cleanup --export-json");
    call.write(options.values("--export-json"));
    for (const script of [...options.operands, ...options.values("-p --prepare --setup --cleanup")]) call.shell(script);
  },
  "pwsh powershell": powershell,
  cmd,
  "pyenv rbenv nodenv fnm nvm asdf mise direnv volta rustup": versionManager,
  "ssh-agent": printsSetup,
};
