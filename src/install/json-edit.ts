import { findNodeAtLocation, getNodeValue, type Node } from "jsonc-parser";
import { UserError } from "../core/errors";
import { jsonTree } from "../core/json-file";

const SPACE_AND_COMMENTS = /(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
const REST_OF_LINE = /(?:[ \t]*(?:\/\/[^\r\n]*|\/\*.*?\*\/))*/y;

const endOf = (node: Node): number => node.offset + node.length;

/**
 * Edits JSON with comments so that `remove` undoes `add` byte for byte. The library's own `modify` reformats the lines
 * around an edit, which could not be undone.
 */
export class JsonDocument {
  constructor(
    public text: string,
    private readonly file: string,
  ) {}

  private get eol(): string {
    return this.text.includes("\r\n") ? "\r\n" : "\n";
  }

  private skip(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    return from + (pattern.exec(this.text)?.[0].length ?? 0);
  }

  private splice(start: number, end: number, inserted = ""): void {
    this.text = this.text.slice(0, start) + inserted + this.text.slice(end);
  }

  /** The offset of the comma after a member, if it has one. */
  private commaAfter(member: Node): number | undefined {
    const next = this.skip(SPACE_AND_COMMENTS, endOf(member));
    return this.text[next] === "," ? next : undefined;
  }

  private indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
  }

  private get step(): string {
    return /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
  }

  private format(value: unknown, indent: string): string {
    return JSON.stringify(value, null, this.step).replaceAll("\n", this.eol + indent);
  }

  find(path: (string | number)[]): Node | undefined {
    const tree = jsonTree(this.text, this.file);
    return tree && findNodeAtLocation(tree, path);
  }

  valueOf(node: Node): unknown {
    return JSON.parse(JSON.stringify(getNodeValue(node)));
  }

  /** Makes the containers on the way to `path`, and returns the paths of those that it made. */
  ensure(path: string[], type: "array" | "object"): string[][] {
    const made: string[][] = [];
    for (let length = 0; length <= path.length; length++) {
      const here = path.slice(0, length);
      const wanted = length === path.length ? type : "object";
      const node = this.find(here);
      if (node && node.type !== wanted) {
        const line = this.text.slice(0, node.offset).split("\n").length;
        throw new UserError(`${this.file}:${line}: ${here.join(".") || "the file"} must be a JSON ${wanted}`);
      }
      if (node) continue;
      if (length === 0) this.text += `${/\/\/[^\n]*$/.test(this.text) ? this.eol : ""}{}${this.eol}`;
      else this.add(here.slice(0, -1), wanted === "array" ? [] : {}, here.at(-1));
      made.push(here);
    }
    return made;
  }

  /** Appends a member. Others keep their place, since Codex ties a hook's approval to its index. */
  add(path: string[], value: unknown, key?: string): void {
    const container = this.find(path);
    if (!container) return;
    const last = container.children?.at(-1);
    const outer = this.indentAt(container.offset);
    const indent =
      last && this.text.lastIndexOf("\n", last.offset) > container.offset
        ? this.indentAt(last.offset)
        : outer + this.step;
    const member = `${this.eol}${indent}${key === undefined ? "" : `${JSON.stringify(key)}: `}${this.format(value, indent)}`;
    const inside = container.offset + 1;
    if (!last) return this.splice(inside, inside, member + (container.length === 2 ? this.eol + outer : " "));
    const comma = this.commaAfter(last);
    const at = this.skip(REST_OF_LINE, comma === undefined ? endOf(last) : comma + 1);
    this.splice(at, at, comma === undefined ? member : `${member},`);
    if (comma === undefined) this.splice(endOf(last), endOf(last), ",");
  }

  replace(node: Node, value: unknown): void {
    this.splice(node.offset, endOf(node), this.format(value, this.indentAt(node.offset)));
  }

  remove(node: Node): void {
    const member = node.parent?.type === "property" ? node.parent : node;
    const container = member.parent;
    if (!container)
      return this.splice(
        node.offset,
        endOf(node) + (this.text.startsWith(this.eol, endOf(node)) ? this.eol.length : 0),
      );
    const siblings = container.children ?? [];
    const previous = siblings[siblings.indexOf(member) - 1];
    const comma = this.commaAfter(member);
    const lead = /\r?\n[ \t]*$/.exec(this.text.slice(container.offset, member.offset))?.[0].length ?? 0;
    const after = this.text.slice(endOf(member), endOf(container) - 1);
    const closing = this.eol + this.indentAt(container.offset);
    const paddingIfAlone = after === closing ? closing.length : Number(after.startsWith(" "));
    const padding = siblings.length > 1 ? 0 : paddingIfAlone;
    const previousComma = comma === undefined && previous ? this.commaAfter(previous) : undefined;
    // What follows must not slide up into a line comment.
    const keepsBreak = /\/\/[^\n"]*$/.test(this.text.slice(0, member.offset - lead)) && !/^,?[ \t]*\r?\n/.test(after);
    if (comma !== undefined) this.splice(comma, comma + 1);
    this.splice(member.offset - (keepsBreak ? 0 : lead), endOf(member) + padding);
    if (previousComma !== undefined) this.splice(previousComma, previousComma + 1);
  }
}
