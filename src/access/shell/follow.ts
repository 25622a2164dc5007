import { type Assignment, type Command, type ParsedScript, parse, type Redirection, type SyntaxNode } from "unbash";
import type { Analysis } from "../analysis";
import { Call, type CallSite, type Interpreters, type Printed } from "../call";
import { UNKNOWN, Unreadable } from "../effects";
import { BUILTINS } from "./builtins";
import { Expander } from "./expand";
import { LIST, ShellScope } from "./scope";

type Input = string | undefined;

/** Walks a shell syntax tree in the order of execution. Every method returns what the node prints. */
class Walker {
  private readonly running = new Set<string>();

  constructor(
    private readonly analysis: Analysis,
    private readonly interpreters: Interpreters,
  ) {}

  script(script: ParsedScript | undefined, scope: ShellScope, stdin: Input): string {
    const error = script ? script.errors?.[0]?.message : "a substitution is incomplete";
    if (!script || error) throw new Unreadable(`it does not parse as shell (${error})`);
    return this.analysis.nested(() => this.sequence(script.commands, scope, stdin));
  }

  /** Follows text that a command hands to a shell. Text that begins with an unknown value could be anything. */
  evaluate(text: string, scope: ShellScope, stdin: Input): string {
    if (!text.trimStart().startsWith(UNKNOWN)) return this.script(parse(text), scope, stdin);
    this.call("a computed script", [], scope).does("unreadable");
    return UNKNOWN;
  }

  private sequence(nodes: readonly SyntaxNode[], scope: ShellScope, stdin: Input): string {
    return nodes.map((node) => this.node(node, scope, stdin)).join("");
  }

  private branch(node: SyntaxNode | undefined, scope: ShellScope, stdin: Input): string {
    if (!node) return "";
    const branch = scope.fork();
    const output = this.node(node, branch, stdin);
    scope.merge(branch);
    return output;
  }

  private expander(scope: ShellScope, stdin: Input): Expander {
    return new Expander(scope, (script) => this.script(script, scope.fork(), stdin));
  }

  private call(name: string, args: string[], scope: ShellScope, stdin?: Input, variables = scope.variables): Call {
    return new Call(name, args, { analysis: this.analysis, cwd: scope.cwd, stdin, variables }, this.interpreters);
  }

  private node(node: SyntaxNode, scope: ShellScope, stdin: Input): string {
    switch (node.type) {
      case "Command":
        return this.command(node, scope, stdin);
      case "Statement":
        return this.node(node.command, node.background ? scope.fork() : scope, stdin);
      case "CompoundList":
        return this.analysis.nested(() => this.sequence(node.commands, scope, stdin));
      case "BraceGroup":
        return this.node(node.body, scope, stdin);
      case "Subshell":
      case "Coproc":
        return this.node(node.body, scope.fork(), stdin);
      case "Redirected":
        return this.redirected(node.redirects, scope, stdin, (input) => this.node(node.command, scope, input));
      case "Pipeline": {
        const stage = (): ShellScope => (node.commands.length > 1 ? scope.fork() : scope);
        return node.commands.reduce((input: Input, command) => this.node(command, stage(), input), stdin) ?? "";
      }
      case "AndOr":
        return node.commands
          .map((next, at) =>
            node.operators[at - 1] === "||" ? this.branch(next, scope, stdin) : this.node(next, scope, stdin),
          )
          .join("");
      case "If":
        return [node, ...node.elif]
          .map((arm) => this.node(arm.clause, scope, stdin) + this.branch(arm.then, scope, stdin))
          .concat(this.branch(node.else, scope, stdin))
          .join("");
      case "While":
        return this.node(node.clause, scope, stdin) + this.branch(node.body, scope, stdin);
      case "For":
      case "Select": {
        const expander = this.expander(scope, stdin);
        const items = node.wordlist?.flatMap((word) => expander.fields(word)) ?? scope.variables["@"]?.split(LIST);
        const turn = (item: string): string => {
          scope.variables[node.name.value] = item;
          return this.branch(node.body, scope, stdin);
        };
        return (items?.length ? items : [UNKNOWN]).map(turn).join("");
      }
      case "ArithmeticFor":
        for (const part of [node.initialize, node.test, node.update]) if (part) this.expander(scope, stdin).visit(part);
        return this.branch(node.body, scope, stdin);
      case "Case":
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)])
          this.expander(scope, stdin).visit(word);
        return node.items.map((item) => this.branch(item.body, scope, stdin)).join("");
      case "Function":
        scope.functions[node.name.value] = node;
        return "";
      default:
        this.expander(scope, stdin).visit(node);
        return "";
    }
  }

  private redirected(
    redirects: readonly Redirection[],
    scope: ShellScope,
    piped: Input,
    run: (stdin: Input) => string,
  ): string {
    const expander = this.expander(scope, piped);
    const call = this.call("a redirect", [], scope);
    let stdin = piped;
    let capture: { path: string; appends: boolean } | undefined;
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") {
        if (!redirect.closing) throw new Unreadable("a here-document never closes");
        stdin = redirect.body.parts ? expander.parts(redirect.body.parts) : redirect.body.text;
        continue;
      }
      const [part] = redirect.target?.parts ?? [];
      if (redirect.operator === "<" && part?.type === "ProcessSubstitution") {
        stdin = this.script(part.script, scope.fork(), piped);
        continue;
      }
      const target = redirect.target ? expander.text(redirect.target) : "";
      if (redirect.type === "HereString") stdin = target;
      else if (redirect.operator === "<") stdin = this.analysis.contents.get(call.path(target)) ?? fileText(target);
      else if (!(redirect.operator.endsWith("&") && /^\d*-?$/.test(target))) {
        call.write(target);
        const isStdout = !redirect.descriptor || ("value" in redirect.descriptor && redirect.descriptor.value === 1);
        if (isStdout) capture = { path: call.path(target), appends: redirect.operator.endsWith(">>") };
      }
    }
    const output = run(stdin);
    if (!capture) return output;
    const { contents } = this.analysis;
    if (output.startsWith(UNKNOWN)) contents.delete(capture.path);
    else contents.set(capture.path, (capture.appends ? (contents.get(capture.path) ?? "") : "") + output);
    return "";
  }

  private assignment(node: Assignment, scope: ShellScope, expander: Expander): string {
    if (node.index) expander.visit(node.index);
    const { value } = node;
    const isArray = value.type === "ArrayValue";
    const text = isArray ? value.elements.flatMap((word) => expander.fields(word)).join(LIST) : expander.text(value);
    if (node.index) return UNKNOWN;
    return node.append ? (scope.variables[node.name] ?? "") + (isArray ? LIST : "") + text : text;
  }

  private command(node: Command, scope: ShellScope, piped: Input): string {
    this.analysis.checkTime();
    const expander = this.expander(scope, piped);
    const [name, ...args] = [...(node.name ? [node.name] : []), ...node.args].flatMap((arg) =>
      arg.type === "Word" ? expander.fields(arg) : `${arg.name}=${this.assignment(arg, scope, expander)}`,
    );
    const variables = name === undefined ? scope.variables : Object.create(scope.variables);
    for (const item of node.prefix) {
      if (item.type === "Assignment") variables[item.name] = this.assignment(item, scope, expander);
    }
    return this.redirected(node.redirects, scope, piped, (stdin) =>
      name === undefined ? "" : (this.run(this.call(name, args, scope, stdin, variables), scope) ?? UNKNOWN),
    );
  }

  private run(call: Call, scope: ShellScope): Printed {
    const { name, args, stdin } = call;
    const body = scope.functions[name]?.body;
    if (body && !this.running.has(name)) {
      const outer = scope.variables["@"]?.split(LIST) ?? [];
      this.running.add(name);
      scope.setArguments(args);
      const output = this.node(body, scope, stdin);
      scope.setArguments(outer);
      this.running.delete(name);
      return output;
    }
    const [first = ""] = args;
    if ((name === "builtin" || name === "command") && BUILTINS[first]) {
      return this.analysis.nested(() => this.run(this.call(first, args.slice(1), scope, stdin), scope));
    }
    const builtin = BUILTINS[name];
    if (!builtin) return call.exec([name, ...args]);
    return builtin(call, scope, (text) => this.evaluate(text, scope, stdin)) ?? "";
  }
}

/** What `< file` feeds a command. To a shell it reads as running that file, which `probe` may do. */
const fileText = (path: string): string => (path === "/dev/null" ? "" : `./${UNKNOWN}`);

export function followShell(script: string, site: CallSite, interpreters: Interpreters, args?: string[]): string {
  const { home, temp } = site.analysis.around;
  const defaults = Object.assign(Object.create(null), site.analysis.around.variables, {
    HOME: home,
    TMPDIR: temp,
    TMP: temp,
    TEMP: temp,
    $: "1",
    "!": "1",
  });
  const scope = new ShellScope(site.variables ?? defaults);
  scope.variables.PWD = site.cwd;
  if (args) {
    scope.variables[0] = args[0] ?? "sh";
    scope.setArguments(args.slice(1));
  }
  return new Walker(site.analysis, interpreters).evaluate(script, scope, site.stdin);
}
