import { posix } from "node:path";
import { Call, type CallSite, type Interpreters } from "../call";
import { UNKNOWN } from "../effects";
import { isOneOf } from "../programs/rules";
import { cmdletRule, METHODS, Parameters } from "./cmdlets";
import { type Piece, type PowerShellCommand, type PowerShellPipeline, parsePowerShell, type Token } from "./parse";

const KEYWORDS =
  "if elseif else while for do until switch try catch finally function filter param begin process end trap throw exit break continue";
const INTERPOLATION = /`(.)|\$\(((?:[^()]|\([^()]*\))*)\)|\$\{([^}]+)\}|\$((?:env:)?\w+)/gis;

const bareText = (token: Token | undefined): string | undefined =>
  token?.[0]?.type === "bare" ? token[0].text : undefined;

class Session {
  private readonly variables = new Map<string, string>();
  private readonly folders: string[] = [];
  private cwd: string;

  constructor(
    private readonly site: CallSite,
    private readonly interpreters: Interpreters,
  ) {
    const { temp, home } = site.analysis.around;
    this.cwd = site.cwd;
    for (const name of ["env:temp", "env:tmp", "env:tmpdir"]) this.variables.set(name, temp);
    for (const name of ["home", "env:home", "env:userprofile"]) this.variables.set(name, home);
    for (const [name, value] of Object.entries(site.analysis.around.variables))
      this.variables.set(`env:${name.toLowerCase()}`, value);
    this.variables.set("null", "/dev/null");
  }

  private call(name: string, args: string[] = [], stdin?: string): Call {
    return new Call(name, args, { analysis: this.site.analysis, cwd: this.cwd, stdin }, this.interpreters);
  }

  /** The value of each pipeline that has one. */
  run(pipelines: PowerShellPipeline[]): string[] {
    const evaluate = (pipeline: PowerShellPipeline): string | undefined =>
      pipeline.reduce((input: string | undefined, command) => this.command(command, input), undefined);
    return this.site.analysis.nested(() => pipelines.flatMap((pipeline) => evaluate(pipeline) ?? []));
  }

  private interpolate(text: string): string {
    return text.replace(INTERPOLATION, (_all, escaped?: string, script?: string, braced?: string, plain?: string) => {
      if (escaped) return escaped;
      if (script !== undefined) return this.run(parsePowerShell(script)).at(-1) ?? UNKNOWN;
      const name = (braced ?? plain ?? "").toLowerCase();
      return name === "pwd" ? this.cwd : (this.variables.get(name) ?? UNKNOWN);
    });
  }

  private piece(piece: Piece): string {
    if ("text" in piece)
      return piece.type === "literal"
        ? piece.text
        : this.interpolate(
            piece.text.replace(/\.(FullName|Path)$/i, (ending) => (piece.text.startsWith("$") ? "" : ending)),
          );
    if (piece.type === "group") return this.run(piece.body).at(-1) ?? UNKNOWN;
    for (const token of piece.body.flat(2)) this.token(token);
    return UNKNOWN;
  }

  private token(token: Token): string {
    let text = "";
    for (const [at, piece] of token.entries()) {
      const before = token[at - 1];
      const method = piece.type === "group" && before?.type === "bare" ? before.text : "";
      const written = METHODS.find(([pattern]) => pattern.test(method))?.[1];
      if (written !== undefined && piece.type === "group") {
        const args = piece.body.flat(2).map((arg) => this.token(arg));
        this.call(method).write(written === "all" ? args : (args[written] ?? UNKNOWN));
      } else if (/\.(delete|moveto)$/i.test(method)) this.call(method).write(text.replace(/\.\w+$/, ""), "remove");
      else if (/::gettemp(path|filename)$/i.test(method)) text = `${this.site.analysis.around.temp}/tmp`;
      else text += this.piece(piece);
    }
    return text.replaceAll("\\", /^[\w.~:$\\/*\uE000 -]*$/.test(text) ? "/" : "\\");
  }

  /** Follows a command's redirects, and returns its other tokens. */
  private withoutRedirects(command: PowerShellCommand): PowerShellCommand {
    return command.filter((token, at) => {
      const redirects = (text: string | undefined): boolean => /^[\d*]?>>?$/.test(text ?? "");
      if (!redirects(bareText(command[at - 1]))) return !/^[\d*]?>/.test(bareText(token) ?? "");
      this.call("a redirect").write(this.token(token).replace(/^nul$/i, "/dev/null"));
      return false;
    });
  }

  private command(whole: PowerShellCommand, stdin: string | undefined): string | undefined {
    this.site.analysis.checkTime();
    const command = this.withoutRedirects(whole);
    const [head, ...rest] = command;
    if (!head) return stdin;
    const first = bareText(head) ?? "";
    if (stdin !== undefined) this.variables.set("_", stdin);

    const [, variable, attached] = /^(?:\[[\w.]+\])?\$([\w:]+)(?:\+?=(.*))?$/s.exec(first) ?? [];
    const operator = bareText(rest[0]) ?? "";
    if (variable && (attached !== undefined || /^([+-]?=|in)$/i.test(operator))) {
      const joined: Token = [...(attached ? [{ type: "bare" as const, text: attached }] : []), ...head.slice(1)];
      const value = attached === undefined ? rest.slice(1) : [joined, ...rest].filter((token) => token.length > 0);
      const assigned = this.site.analysis.nested(() => this.command(value, stdin)) ?? UNKNOWN;
      if (variable.toLowerCase() !== "null") this.variables.set(variable.toLowerCase(), assigned);
      return assigned;
    }
    if (first.toLowerCase() === "return") return this.site.analysis.nested(() => this.command(rest, stdin));

    const values = command.map((token) => this.token(token));
    const invokes = first === "&" || first === ".";
    if (invokes && rest[0]?.[0]?.type === "group") return UNKNOWN;
    const isExpression = !first || /^[$[!-]|^\d+(\.\.|$)/.test(first) || isOneOf(first.toLowerCase(), KEYWORDS);
    if (isExpression) return values[1] === "+" ? values.filter((value) => value !== "+").join("") : values[0];
    const named = head[1]?.type === "group" ? [first, ...values.slice(1)] : values;
    const [name = "", ...args] = invokes ? values.slice(1) : named;
    return this.invoke(name, args, stdin) ?? UNKNOWN;
  }

  private invoke(name: string, args: string[], stdin: string | undefined): ReturnType<Call["exec"]> {
    const call = this.call(name, args, stdin);
    const lower = name.toLowerCase();
    if (isOneOf(lower, "pop-location popd")) this.cwd = this.folders.pop() ?? UNKNOWN;
    else if (isOneOf(lower, "set-location push-location cd sl chdir pushd")) {
      if (lower.startsWith("push")) this.folders.push(this.cwd);
      this.cwd = posix.normalize(call.path(new Parameters(args).split()[0].replace(/^-$/, UNKNOWN)));
    } else {
      const rule = cmdletRule(lower, args);
      return rule ? rule(call) : call.exec([name, ...args]);
    }
    return undefined;
  }
}

export function followPowerShell(script: string, site: CallSite, interpreters: Interpreters): void {
  if (script.startsWith(UNKNOWN)) new Call("a computed script", [], site, interpreters).does("unreadable");
  else new Session(site, interpreters).run(parsePowerShell(script));
}
