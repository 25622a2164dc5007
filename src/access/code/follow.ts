import type { Call } from "../call";
import { UNKNOWN } from "../effects";
import type { Language, Sink } from "./languages";
import { Source } from "./source";
import { changesData } from "./sql";

const TEMP_SOURCE =
  /\b(tempfile|mkdtemp\w*|mkstemp|mktmpdir|makeTempDir\w*|gettempdir|TemporaryDirectory|NamedTemporaryFile|Tempfile|tmpdir|tempdir|sys_get_temp_dir|tempnam|TMPDIR)\b/;
const STREAM = /\b(std(out|err)|StringIO|BytesIO|devnull)\b|^[12]$/i;
const WRITING_MODE = /^(?=[rwaxbtU+]{1,4}(:|$))r?[bt]?[wax+]/;
const ASSIGNMENT = /(?<![\w.$])(\$?\w+) *=(?![=>~]) *(?=([^\n;]{1,300}))/g;
const BINDING = /\bwith +([^\n]{1,200}?) as (\w+)|\bfor (\w+) in ([^\n:]{1,200})|(mktmpdir) *(?:do|\{) *\|(\w+)\|/g;

/** One piece of inline code. Paths are worked out from literals and simple assignments; others stay unknown. */
class Program {
  private readonly assigned = new Map<string, string>();

  constructor(
    private call: Call,
    readonly source: Source,
  ) {
    const assign = (name = "", value = ""): unknown => this.assigned.has(name) || this.assigned.set(name, value);
    for (const [, name, value] of source.skeleton.matchAll(ASSIGNMENT)) assign(name, value);
    for (const match of source.skeleton.matchAll(BINDING))
      assign(match[2] ?? match[3] ?? match[6], match[1] ?? match[4] ?? match[5]);
  }

  /** The path that an expression starts with. Undefined for a stream or buffer. */
  private path(expression: string, depth = 0): string | undefined {
    if (depth > 8) return UNKNOWN;
    const { temp, home } = this.call.site.analysis.around;
    const operand = expression.replace(/^\w+=/, "");
    if (STREAM.test(operand)) return undefined;
    for (const [token] of operand.matchAll(/§\d+§|\$?\b\w+/g)) {
      if (TEMP_SOURCE.test(token)) return `${temp}/inline`;
      const value = this.assigned.get(token);
      if (value !== undefined && !/^[frb]$/.test(token + (operand.includes(`${token}§`) ? "" : "-")))
        return this.path(value, depth + 1);
      if (!token.startsWith("§")) continue;
      const [first = "", ...rest] = this.source.stringsIn(operand);
      const interpolated = /^(?:[$#]?\{([^}]+)\}|(\$\w+))/.exec(first);
      if (interpolated) return this.path(interpolated[1] ?? interpolated[2] ?? "", depth + 1);
      if (first === "TMPDIR" || first.startsWith("php://")) return `${temp}/inline`;
      const isJoined = /\b(join|resolve|Path)\(|§ *\)? *\//.test(operand);
      return (isJoined ? [first, ...rest].join("/") : first).replace(/^~/, home);
    }
    return UNKNOWN;
  }

  private open(path: string, modes: string[]): void {
    const writes = modes.some(
      (mode) =>
        /O_(WRONLY|RDWR|CREAT)/.test(mode) ||
        (/^((mode|flags?)[=:] *)?§\d+§$/.test(mode) && WRITING_MODE.test(this.source.stringsIn(mode)[0] ?? "")),
    );
    if (writes) this.call.write(this.path(path));
  }

  private spawn(args: string[]): void {
    const [first = ""] = args;
    const command = this.assigned.get(first) ?? first;
    const folder = args.map((arg) => /\b(?:cwd|chdir) *[=:] *(.+)/.exec(arg)?.[1]).find(Boolean);
    const call = this.call.in(folder && this.path(folder));
    const pieces = [command, ...args.slice(1).filter((arg) => /^[[§]/.test(arg))].flatMap((piece) =>
      piece.replace(/^\[|\]$/g, "").split(","),
    );
    const argv = pieces.map(
      (piece) => this.source.stringsIn(piece)[0] ?? (/sys\.executable/.test(piece) ? "python" : UNKNOWN),
    );
    if (argv.length > 1 || argv[0] === UNKNOWN) call.exec(argv);
    else call.shell(argv[0] ?? "");
  }

  apply(sink: Sink, start: number, end: number): void {
    const { call, source } = this;
    call.site.analysis.checkTime();
    const args = source.argumentsAt(end);
    const [first = "", second = "", third = ""] = args;
    const actions: Record<Sink, () => void> = {
      "writes-first": () => call.write(this.path(first)),
      "writes-second": () => call.write(second ? this.path(second) : "."),
      "writes-both": () => call.write([first, second].flatMap((arg) => this.path(arg) ?? [])),
      "writes-receiver": () => call.write(this.path(source.receiverAt(start))),
      "removes-first": () => call.write(this.path(first), "remove"),
      opens: () => this.open(first, args.slice(1)),
      "opens-receiver": () => this.open(source.receiverAt(start), [first]),
      "opens-perl": () => {
        const [, mode, path] = /^\s*(\+?>>?|\+<)\s*(.*)/.exec(source.stringsIn(second)[0] ?? "") ?? [];
        if (mode && !path?.startsWith("&")) call.write(third ? this.path(third) : path);
      },
      connects: () => {
        const path = this.path(first);
        if (path !== ":memory:" && source.stringsIn(source.skeleton).some(changesData)) call.write(path);
      },
      spawns: () => this.spawn(args),
      "changes-folder": () => {
        this.call = call.in(this.path(first));
      },
    };
    actions[sink]();
  }
}

export function followCode(call: Call, code: string, language: Language): void {
  call.does("run");
  if (code.startsWith(UNKNOWN)) return call.does("unreadable");
  const program = new Program(call, new Source(code, language.tokens));
  const { skeleton } = program.source;
  const calls = language.sinks.flatMap(([pattern, sink]) =>
    [...skeleton.matchAll(pattern)].map((match) => ({ sink, match })),
  );
  for (const { sink, match } of calls.sort((a, b) => a.match.index - b.match.index)) {
    const isDefinition = /\b(def|function|sub) $/.test(skeleton.slice(Math.max(0, match.index - 10), match.index));
    if (!isDefinition) program.apply(sink, match.index, match.index + match[0].length);
  }
  if (!language.backticks) return;
  for (const [command] of skeleton.matchAll(/`§\d+§/g)) call.shell(program.source.stringsIn(command)[0] ?? "");
}
