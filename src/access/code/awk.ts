import type { Call } from "../call";
import { UNKNOWN } from "../effects";
import { Source } from "./source";

const TOKENS = /"(?:\\.|[^"\\\n])*"|(?<=(?:^|[(~,!&|{};])\s{0,8})\/(?:\\.|[^/\\\n])+\/|#.*/gm;

/** In a print statement, `>` and `|` redirect only outside parentheses; inside them, `>` compares. */
function redirectOf(statement: string): { pipes: boolean; target: string } | undefined {
  let depth = 0;
  for (let at = 0; at < statement.length; at++) {
    const char = statement.charAt(at);
    if (char === "(" || char === "[") depth++;
    else if (char === ")" || char === "]") depth--;
    else if (statement.startsWith("||", at)) at++;
    else if (depth === 0 && (char === ">" || char === "|"))
      return { pipes: char === "|", target: statement.slice(at).replace(/^[>|&\s(]+/, "") };
  }
  return undefined;
}

export function followAwk(call: Call): void {
  const options = call.options({ valued: "-F -v -f -i -e --include --file --source", ordered: true });
  const files = [...options.operands];
  const program = options.has("-f --file -e --source") ? options.values("-e --source") : files.splice(0, 1);
  if (options.values("-i --include").some((name) => name.startsWith("inplace"))) call.with("-i inplace").write(files);
  if (options.has("-f --file")) call.does("run");

  const source = new Source(program.join("\n"), TOKENS);
  const variables = new Map(
    options.values("-v").map((pair) => [pair.split("=")[0], pair.slice(pair.indexOf("=") + 1)]),
  );
  for (const [, name, value = ""] of source.skeleton.matchAll(/\b(\w+) *= *(?:sprintf\()?(§\d+§)/g))
    variables.set(name, source.stringsIn(value)[0] ?? UNKNOWN);
  /** Joins an expression's strings and variables, as awk does. */
  const textOf = (expression: string): string =>
    (expression.match(/§\d+§|\$?\w+/g) ?? [])
      .map((token) => source.stringsIn(token)[0] ?? variables.get(token) ?? UNKNOWN)
      .join("");

  for (const [statement] of source.skeleton.matchAll(/\bprintf?\b[^;}\n]*/g)) {
    const redirect = redirectOf(statement);
    if (redirect?.pipes)
      call.exec(["sh", "-c", textOf(redirect.target)], { stdin: textOf(statement.slice(6, statement.indexOf("|"))) });
    else if (redirect) call.write(textOf(redirect.target));
  }
  for (const [, argument, piped] of source.skeleton.matchAll(/\bsystem *\(([^)]*)|(§\d+§|\b\w+) *\| *getline/g))
    call.shell(textOf(argument ?? piped ?? ""));
}
