import { Unreadable } from "../effects";

/** A word or string. A group is `(...)`, `$(...)`, `@(...)` or `{...}`; a table is `@{...}`. */
export type Piece =
  { type: "bare" | "literal" | "expandable"; text: string } | { type: "group" | "table"; body: PowerShellPipeline[] };

/** Pieces with no space between them. */
export type Token = Piece[];
export type PowerShellCommand = Token[];
export type PowerShellPipeline = PowerShellCommand[];

const MAX_DEPTH = 64;
const CLOSERS: Record<string, string> = { "(": ")", "{": "}" };
const SPACE = /(?:[ \t,]|`\r?\n|<#[\s\S]*?#>)+/y;
const COMMENT = /#.*/y;
const END = /\r?\n|\r|;|&&|\|\|/y;
const REDIRECT = /[\d*]?>>?(?:&\d)?/y;
const LITERAL = /@'\r?\n([\s\S]*?)\r?\n'@|'((?:[^']|'')*)'/y;
const EXPANDABLE = /@"\r?\n([\s\S]*?)\r?\n"@|"((?:`[\s\S]|""|\$\((?:[^()]|\([^()]*\))*\)|[^"`])*)"/y;
const OPENER = /[$@]?\(|@?\{/y;
const BARE = /(?:\$\{[^}]*\}|`.|[$@](?![({'"])|&(?!&)|[^\s,;|&(){}'">`$@])+|[$@]/y;

/** Splits PowerShell into pipelines, commands and tokens: enough to see what runs, with no grammar for expressions. */
class Parser {
  private at = 0;

  constructor(private readonly text: string) {}

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  private piece(depth: number): Piece | undefined {
    const literal = this.take(LITERAL);
    if (literal) return { type: "literal", text: literal[1] ?? literal[2]?.replaceAll("''", "'") ?? "" };
    const expandable = this.take(EXPANDABLE);
    if (expandable) return { type: "expandable", text: expandable[1] ?? expandable[2] ?? "" };
    const opener = this.take(OPENER)?.[0];
    if (opener)
      return { type: opener === "@{" ? "table" : "group", body: this.script(CLOSERS[opener.slice(-1)], depth + 1) };
    const bare = this.take(BARE)?.[0];
    return bare === undefined ? undefined : { type: "bare", text: bare };
  }

  private token(depth: number): Token {
    const redirect = this.take(REDIRECT)?.[0];
    if (redirect) return [{ type: "bare", text: redirect }];
    const token: Token = [];
    for (let piece = this.piece(depth); piece; piece = this.piece(depth)) token.push(piece);
    if (token.length === 0) throw new Unreadable(`it does not parse as PowerShell (at character ${this.at + 1})`);
    return token;
  }

  script(closer: string | undefined, depth: number): PowerShellPipeline[] {
    if (depth > MAX_DEPTH) throw new Unreadable("it is nested too deeply");
    const pipelines: PowerShellPipeline[] = [[[]]];
    while (this.at < this.text.length) {
      if (this.take(SPACE) || this.take(COMMENT)) continue;
      const pipeline = pipelines.at(-1) ?? [];
      if (this.text[this.at] === closer) {
        this.at++;
        return pipelines;
      }
      if (this.take(END)) pipelines.push([[]]);
      else if (this.take(/\|\s*/y)) pipeline.push([]);
      else pipeline.at(-1)?.push(this.token(depth));
    }
    if (closer) throw new Unreadable(`it does not parse as PowerShell (a ${closer} is missing)`);
    return pipelines;
  }
}

export const parsePowerShell = (text: string): PowerShellPipeline[] => new Parser(text).script(undefined, 0);
