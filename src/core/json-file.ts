import { type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import { UserError } from "./errors";
import { readText } from "./read";
import { type Fields, fieldsOf } from "./values";

/** As much as can be read of a host's settings. A file that is absent or broken is the host's to complain of. */
export const readableSettings = (file: string): Fields => fieldsOf(parse(readText(file) ?? ""));

/** The syntax tree of JSON with comments and trailing commas; undefined if it holds no value. */
export function jsonTree(text: string, file: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return tree;
  const line = text.slice(0, first.offset).split("\n").length;
  const problem = printParseErrorCode(first.error)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase();
  throw new UserError(`${file}:${line}: not valid JSON (${problem})`);
}

/** A host's JSON file as people save it. A missing or empty file is an empty object. */
export function readJson(file: string): Fields {
  const text = readText(file) ?? "";
  try {
    // Bun's parser takes a 50 MB file in its stride; the slower one is only asked where the mistake is.
    return fieldsOf(Bun.JSONC.parse(text));
  } catch {
    jsonTree(text, file);
    return {};
  }
}

export function parseToml(text: string, file: string): Fields {
  try {
    return fieldsOf(Bun.TOML.parse(text));
  } catch (error) {
    // The parser's own message may quote the file, and so a token in it.
    const line = fieldsOf(fieldsOf(error).position).line;
    throw new UserError(`${file}${line ? `:${line}` : ""}: not valid TOML`);
  }
}

export const readToml = (file: string): Fields => parseToml(readText(file) ?? "", file);

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
