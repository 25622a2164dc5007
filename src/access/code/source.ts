/** Code with its comments removed and each string replaced by `§N§`, so that patterns match only real code. */
export class Source {
  readonly skeleton: string;
  private readonly strings: string[] = [];

  /** `tokens` matches a string, a comment or a regular expression; only a string starts with a quote. */
  constructor(code: string, tokens: RegExp) {
    this.skeleton = code.replace(tokens, (token) => {
      const quote = /^("""|'''|["'`])/.exec(token)?.[0];
      if (!quote) return " ";
      const text = token
        .slice(quote.length, -quote.length)
        .replace(/\\(["'\\])/g, "$1")
        .replaceAll("\\n", "\n");
      return `${quote === "`" ? "`" : ""}§${this.strings.push(text) - 1}§`;
    });
  }

  /** The strings in a piece of the skeleton. */
  stringsIn(piece: string): string[] {
    return [...piece.matchAll(/§(\d+)§/g)].map((match) => this.strings[Number(match[1])] ?? "");
  }

  /** The arguments of a call whose name ends at `start`, with or without parentheses. */
  argumentsAt(start: number): string[] {
    const rest = this.skeleton.slice(start, start + 2000).trimStart();
    const text = rest.startsWith("(") ? rest.slice(1) : rest.replace(/(\n|\s(or|if|unless|for|do)\s|\|\|)[\s\S]*/, "");
    const args = [""];
    let depth = 0;
    for (const char of text) {
      if ("([{".includes(char)) depth++;
      if ((")]}".includes(char) && --depth < 0) || (char === ";" && depth === 0)) break;
      if (char === "," && depth === 0) args.push("");
      else args[args.length - 1] += char;
    }
    return args.map((arg) => arg.trim());
  }

  /** The expression whose method starts at `end`, such as `Path(x).parent` before `.mkdir`. */
  receiverAt(end: number): string {
    let start = end;
    for (let depth = 0; start > Math.max(0, end - 500); start--) {
      const char = this.skeleton.charAt(start - 1);
      if (char === ")" || char === "]") depth++;
      else if (char === "(" || char === "[") depth--;
      if (depth < 0 || (depth === 0 && !/[\w.§$([]/.test(char))) break;
    }
    return this.skeleton.slice(start, end);
  }
}
