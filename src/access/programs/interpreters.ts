import type { Call, Printed, Rule } from "../call";
import { followCode } from "../code/follow";
import { JAVASCRIPT, type Language, PERL, PHP, PYTHON, RUBY } from "../code/languages";
import { changesProject, nodePackages } from "./packages";
import { family, install, isOneOf, remote, runs, type Table, tool, when } from "./rules";

interface Interpreter {
  language: Language;
  /** Options whose value is code. */
  code: string;
  valued: string;
}

const interpreter =
  ({ language, code, valued }: Interpreter): Rule =>
  (call) => {
    call.does("run");
    const options = call.options({ valued: `${code} ${valued}`, ordered: true });
    const [script = "-", ...args] = options.operands;
    if (options.has(code)) return followCode(call, options.values(code).join("\n"), language);
    if (script === "-") return followCode(call, call.stdin ?? "", language);
    const written = call.site.analysis.contents.get(call.path(script));
    if (written !== undefined) return followCode(call, written, language);
    // Only a file that is a known tool by its folder gets that tool's rule: `python test.py` is not `test`.
    return call.exec([
      /(^|\/)\.?bin\//.test(script) || /\.\w+$|^(artisan|ace)$/.test(script) ? `./${script}` : "./project-script",
      ...args,
    ]);
  };

/** Python's own modules that act as file tools. */
const MODULES: Record<string, Rule | undefined> = {
  "json.tool": (call) => call.write(call.options("--indent").operands[1]),
  zipfile: (call) => call.write({ "-c": call.args[1], "-e": call.args[2] }[call.args[0] ?? ""]),
  tarfile: (call) => call.write({ "-c": call.args[1], "-e": call.args[2] ?? "." }[call.args[0] ?? ""]),
  ensurepip: install,
  django: (call) => call.exec(["django-admin", ...call.args]),
};

function python(call: Call): Printed {
  const at = call.args.findIndex(
    (arg) => !/^-[bBdEiIOqsSuvWX]/.test(arg) && !isOneOf(call.args[call.args.indexOf(arg) - 1], "-W -X"),
  );
  if (!call.args[at]?.startsWith("-m")) {
    if (call.args[at] === "setup.py" && call.args.some((arg) => isOneOf(arg, "install develop"))) call.does("install");
    return interpreter({ language: PYTHON, code: "-c", valued: "-W -X" })(call);
  }
  call.does("run");
  const [module = "", ...args] = [call.args[at]?.slice(2) ?? "", ...call.args.slice(at + 1)].filter(Boolean);
  const rule = Object.hasOwn(MODULES, module) ? MODULES[module] : undefined;
  return rule ? rule(call.with(`-m ${module}`, args)) : call.exec([module, ...args]);
}

/** Perl and Ruby edit in place with `-i`, which takes the rest of its argument as a suffix. */
const inPlaceInterpreter =
  (spec: Interpreter): Rule =>
  (outer) => {
    const call = outer.withArgs(outer.args.map((arg) => arg.replace(/^(-[\dalnpsw]*i)\S+$/, "$1")));
    const options = call.options(`${spec.code} ${spec.valued}`);
    const leading = call.options({ valued: `${spec.code} ${spec.valued}`, ordered: true });
    if (leading.has("-i")) call.with("-i").write(options.operands.slice(options.has(spec.code) ? 0 : 1));
    return leading.has("-c") ? runs(call) : interpreter(spec)(call);
  };

const runJavaScript = interpreter({
  language: JAVASCRIPT,
  code: "-e --eval -p --print",
  valued: "-r --require --import --loader --input-type --env-file",
});

const node: Rule = (call) => {
  if (call.args.includes("--test-update-snapshots")) return call.with("--test-update-snapshots").write(".", "tree");
  if (call.args[0] === "--run") return nodePackages(call.withArgs(["run", ...call.args.slice(1)]));
  return runJavaScript(
    call.withArgs(
      call.args
        .filter((arg, at) => arg !== "-p" || call.args[at + 1] !== "-e")
        .map((arg) => (arg === "-pe" ? "-e" : arg)),
    ),
  );
};

function bun(call: Call): Printed {
  const [first = "", second = ""] = call.args;
  if (/^(-[ep]?|--eval|--print)$|\.[cm]?[jt]sx?$/.test(first)) return node(call);
  if (first === "run" && /^-$|\.[cm]?[jt]sx?$/.test(second)) return node(call.withArgs(call.args.slice(1)));
  return nodePackages(call);
}

export const INTERPRETERS: Table = {
  "python pypy py ipython": python,
  "node nodejs tsx ts-node": node,
  bun,
  deno: family({
    eval: (call) => followCode(call, call.options().operands[0] ?? "", JAVASCRIPT),
    fmt: tool({ rewrites: true, unless: "--check" }),
    lint: tool({ rewrites: "--fix" }),
    "add remove install init": changesProject,
    "publish deploy": when(/^--dry-run$/, runs, remote),
    task: (call) => nodePackages(call.withArgs(["run", ...call.args])),
  }),
  ruby: inPlaceInterpreter({ language: RUBY, code: "-e", valued: "-I -r -C -E -F" }),
  perl: inPlaceInterpreter({ language: PERL, code: "-e -E", valued: "-I -M -m -F" }),
  php: interpreter({ language: PHP, code: "-r", valued: "-d -c -S -t" }),
};
