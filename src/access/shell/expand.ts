import {
  forEachChild,
  type ParameterExpansionPart,
  type ParsedScript,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import { UNKNOWN, Unreadable } from "../effects";
import { LIST, type ShellScope } from "./scope";

const MAX_WORDS = 256;
const MAX_LENGTH = 2_000_000;

/** Follows a substitution's script, and returns what it prints. */
export type Substitute = (script: ParsedScript | undefined) => string;

/** Turns words into the text that a program would receive, following every substitution on the way. */
export class Expander {
  constructor(
    private readonly scope: ShellScope,
    private readonly substitute: Substitute,
  ) {}

  /** A word as an argument: braces are expanded, and unquoted values are split. */
  fields(word: Word): string[] {
    if (!word.parts) return [this.tilde(word, word.value)];
    let choices = [""];
    for (const part of word.parts) {
      const endings = part.type === "BraceExpansion" ? this.braces(part) : [this.part(part, true)];
      choices = choices.flatMap((start) => endings.map((ending) => start + ending));
      if (choices.length > MAX_WORDS) throw new Unreadable(`one of its words expands to over ${MAX_WORDS}`);
    }
    const keepsEmpty = word.parts.some((part) => part.type.endsWith("Quoted")) && !word.text.includes("@");
    return choices.flatMap((text) => this.tilde(word, text).split(LIST)).filter((text) => text || keepsEmpty);
  }

  /** A word as one value, as in an assignment. */
  text(word: Word): string {
    return this.tilde(word, word.parts ? this.parts(word.parts) : word.value);
  }

  parts(parts: readonly WordPart[]): string {
    const text = parts.map((part) => this.part(part, false)).join("");
    if (text.length > MAX_LENGTH) throw new Unreadable("its variables grow too large");
    return text;
  }

  /** Follows the substitutions under a node whose own value does not matter. */
  visit(node: SyntaxNode): void {
    const runs = node.type === "CommandExpansion" || node.type === "ProcessSubstitution";
    if (runs || node.type === "ArithmeticCommandExpansion") this.substitute(node.script);
    else forEachChild(node, (child) => this.visit(child));
  }

  private tilde(word: Word, text: string): string {
    if (!word.text.startsWith("~")) return text;
    return text.replace(/^~[^/]*/, (user) => (user === "~" ? this.variable("HOME") : UNKNOWN));
  }

  private variable(name: string): string {
    return this.scope.variables[name] ?? UNKNOWN;
  }

  private braces(part: WordPart & { type: "BraceExpansion" }): string[] {
    const inner = part.text.slice(1, -1);
    if (!/[{$`'"\\]/.test(inner)) return inner.includes(",") ? inner.split(",") : inner.split("..").slice(0, 2);
    this.visit(part);
    return [UNKNOWN];
  }

  private part(part: WordPart, splits: boolean): string {
    const split = (text: string): string => (splits ? text.trim().replace(/\s+/g, LIST) : text);
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
        return part.value;
      case "DoubleQuoted":
      case "LocaleString":
        return this.parts(part.parts);
      case "SimpleExpansion":
        return split(this.variable(part.text.slice(1)));
      case "ParameterExpansion":
        return split(this.parameter(part));
      case "CommandExpansion":
        return split(this.substitute(part.script).trimEnd());
      default:
        this.visit(part);
        if (part.type === "ProcessSubstitution") return "/dev/fd/63";
        return part.type === "ArithmeticExpansion" ? "0" : part.text;
    }
  }

  private parameter(part: ParameterExpansionPart): string {
    const { operation, index, prefix } = part;
    const value = this.scope.variables[part.parameter];
    if (operation?.type === "Default" && !operation.operator.endsWith("+") && !index && !prefix) {
      const fallback = this.text(operation.operand);
      return value || (operation.operator.endsWith("?") ? UNKNOWN : fallback);
    }
    this.visit(part);
    if (value === undefined || prefix) return UNKNOWN;
    if (index && !/^[@*]$/.test(index.text)) return value.split(LIST)[Number(index.text)] ?? UNKNOWN;
    if (!operation) return value;
    // Cutting an ending off leaves the path in its folder.
    const cutsEnding = operation.type === "Remove" && operation.operator === "%";
    return cutsEnding ? value.replace(/[^/]*\/?$/, UNKNOWN) : UNKNOWN;
  }
}
