import { readFileSync } from "node:fs";
import type { Language, Node } from "web-tree-sitter";
import { embedded } from "../../core/embedded";
import { clip, oneLine } from "../../core/values";
import { type Grammar, grammarOf, PARSER_RUNTIME } from "./grammars";

export interface Definition {
  name: string;
  /** With the names of what holds it, as in `Cart.total`. */
  path: string;
  signature: string;
  /** The line of its name. `start` is earlier when decorators or attributes come first. */
  line: number;
  start: number;
  end: number;
  depth: number;
  /** A class or the like, whose body declares members. */
  isType: boolean;
}

const MAX_PARSE_MS = 5000;
const FUNCTION = /^(arrow_function|function_expression|generator_function|class)$/;
const TEST_BLOCK = /^(RSpec\.)?[xf]?(describe|context|it|test|suite|specify|t\.(Run|test))\b/;
const CALLBACK =
  /^(arrow_function|function_expression|func_literal|anonymous_function|do_block|block|annotated_lambda)$/;
/** Macros that hide a C++ class from the parser: an export mark before its name, and Qt's in its body. */
const CLASS_MACRO =
  /(?<=\b(?:class|struct)\s+)[A-Z][A-Z\d_]+(?:\([^()\n]*\))?(?=\s+(?!final\b)\w+[^;=()]{0,200}\{)|\bQ_(?:OBJECT|GADGET)\b/g;
const LEADING_ATTRIBUTES =
  /^(?:\s*(?:\[(?:"[^"]*"|[^\]"])*\]|@(?!interface)[\w.]+(?:\((?:"[^"]*"|[^)"])*\))?))+\s+(?=\w)/;
/** These define something only at the top of a file. */
const VALUES = /^(assignment|variable_declarator|const_spec|var_spec)$/;
const TYPES = /^(abstract_)?(class|struct|union|enum|interface|trait|impl|module|object|record|type)(_|$)/;
const WRAPPERS = /^(decorated_definition|export_statement|template_declaration)$/;

const wasm = (name: string): Uint8Array =>
  Bun.zstdDecompressSync(readFileSync(embedded("dist/grammars", `${name}.zst`)));

let runtime: Promise<typeof import("web-tree-sitter")> | undefined;
const languages = new Map<string, Promise<Language>>();

async function startRuntime(): Promise<typeof import("web-tree-sitter")> {
  const library = await import("web-tree-sitter");
  await library.Parser.init({ wasmBinary: wasm(PARSER_RUNTIME.name) });
  return library;
}

/** C and C++ bury the name under pointers and parameter lists. */
const innerDeclarator = (node: Node): Node | null =>
  node.childForFieldName("declarator") ?? (node.type === "reference_declarator" ? node.firstNamedChild : null);

function declaredName(node: Node): Node {
  const inner = innerDeclarator(node);
  return inner ? declaredName(inner) : node;
}

function isPrototype(node: Node): boolean {
  const inner = innerDeclarator(node);
  if (node.parent?.type === "compound_statement" || !inner) return false;
  return inner.type === "function_declarator"
    ? inner.firstNamedChild?.type !== "parenthesized_declarator"
    : isPrototype(inner);
}

/** A call that is given a function: a test, a route's handler, a listener. Inside a definition it needs a title to count. */
function callbackName(node: Node, isAtTop: boolean): string | undefined {
  const inner = node.lastNamedChild?.type === "annotated_lambda" ? node.firstNamedChild : node;
  const list =
    inner?.childForFieldName("arguments") ?? inner?.namedChildren.find((child) => child.type === "value_arguments");
  const given = (list?.namedChildren ?? []).map((child) =>
    /^(value_)?argument$/.test(child.type) ? (child.lastNamedChild ?? child) : child,
  );
  if (![...given, node.lastNamedChild].some((each) => CALLBACK.test(each?.type ?? ""))) return undefined;
  const head = node.text.slice(0, (list ?? node.lastNamedChild ?? node).startIndex - node.startIndex);
  const callee = /^[\w$.:>\\-]*/.exec(head)?.[0] ?? "";
  const [first] = given;
  const title =
    first && /string|symbol|constant|scope_resolution/.test(first.type)
      ? oneLine(first.text).replace(/^["'`:]|["'`]$/g, "")
      : undefined;
  if (title) return TEST_BLOCK.test(callee) ? title : `${callee} ${title}`;
  const isStatement = /^(expression_statement|export_statement|program|source_file)$/.test(node.parent?.type ?? "");
  return isAtTop && isStatement ? callee : undefined;
}

/** The first of these fields that a node has. */
const fieldOf = (node: Node, ...names: string[]): Node | undefined =>
  names.map((name) => node.childForFieldName(name) ?? undefined).find(Boolean);

function nameOf(node: Node, isAtTop: boolean): string | undefined {
  const field = (...names: string[]): Node | undefined => fieldOf(node, ...names);
  if (/call(_expression)?$/.test(node.type)) return callbackName(node, isAtTop);
  if (/^(field_)?declaration$/.test(node.type) && !isPrototype(node)) return undefined;
  if (/^(conversion_)?operator_declaration$/.test(node.type)) return `operator ${field("operator", "type")?.text}`;
  if (node.type === "indexer_declaration") return "this";
  if (node.type === "secondary_constructor") return "constructor";
  const testMacro =
    node.type === "function_definition"
      ? /^[A-Z_]*TEST[A-Z_]*\((\w+)(?:, *(\w+))?\)$/.exec(field("declarator")?.text ?? "")
      : null;
  if (testMacro) return testMacro.slice(1).filter(Boolean).join(".");
  const holdsFunction = (): boolean => FUNCTION.test(field("value", "right")?.type ?? "");
  if (/^(pair|assignment_expression|(public_)?field_definition)$/.test(node.type) && !holdsFunction()) return undefined;
  if (VALUES.test(node.type) && !isAtTop && !holdsFunction()) return undefined;
  if (node.type.endsWith("_specifier") && !field("body")) return undefined;
  const named = field("name", "declarator", "left", "key", "property", "type");
  const receiver = field("receiver")?.descendantsOfType("type_identifier")[0];
  const name = named && declaredName(named).text.replace(/<.*/s, "").replaceAll("::", ".");
  return name && !/^[[{(]/.test(name) ? [receiver?.text, name].filter(Boolean).join(".") : undefined;
}

function collect(root: Node, types: string[], lines: string[]): Definition[] {
  const open: { end: number; path: string }[] = [];
  return root.descendantsOfType(types).flatMap((node) => {
    while ((open.at(-1)?.end ?? Infinity) <= node.startIndex) open.pop();
    const own = node.isNamed ? nameOf(node, open.length === 0) : undefined;
    if (!own) return [];
    const path = [open.at(-1)?.path, own].filter(Boolean).join(".");
    const depth = open.push({ end: node.endIndex, path }) - 1;
    const { row } = (fieldOf(node, "name", "declarator", "parameters") ?? node).startPosition;
    const outer = node.parent && WRAPPERS.test(node.parent.type) ? node.parent : node;
    const heading = oneLine((lines[row] ?? "").slice(0, 400).replace(LEADING_ATTRIBUTES, ""));
    const signature = clip(heading.replace(/\s*[{:]$/, ""), 110);
    const end = node.endPosition.row + Number(node.endPosition.column > 0);
    return {
      name: own.replace(/^[\w.]*\./, ""),
      path,
      signature,
      line: row + 1,
      start: outer.startPosition.row + 1,
      end,
      depth,
      isType: TYPES.test(node.type),
    };
  });
}

/** What `read` makes of a file's syntax tree; undefined for a language that is not parsed. */
async function readSyntax<T>(
  path: string,
  text: string,
  read: (root: Node, grammar: Grammar) => T,
): Promise<T | undefined> {
  const grammar = grammarOf(path);
  if (!grammar) return undefined;
  runtime ??= startRuntime();
  const { Language, Parser } = await runtime;
  const language = languages.getOrInsertComputed(grammar.name, (name) => Language.load(wasm(name)));
  const parser = new Parser().setLanguage(await language);
  const deadline = Date.now() + MAX_PARSE_MS;
  const tree = parser.parse(
    grammar.name === "cpp" ? text.replace(CLASS_MACRO, (macro) => " ".repeat(macro.length)) : text,
    null,
    { progressCallback: () => Date.now() > deadline },
  );
  const result = tree ? read(tree.rootNode, grammar) : undefined;
  tree?.delete();
  parser.delete();
  return result;
}

/** A file's definitions in the order of the text; undefined for a language that is not parsed. */
export const definitionsOf = (path: string, text: string): Promise<Definition[] | undefined> =>
  readSyntax(path, text, (root, grammar) => collect(root, grammar.definitions, text.split("\n")));

/** A file without its comments and blank lines. Of a language that is not parsed, only whole lines of comment go. */
export async function withoutComments(path: string, text: string): Promise<string> {
  const parsed = await readSyntax(path, text, (root) => {
    const comments = root.descendantsOfType(["comment", "line_comment", "block_comment", "multiline_comment"]);
    const kept = comments.map((comment, at) => text.slice(comments[at - 1]?.endIndex ?? 0, comment.startIndex));
    return kept.join("") + text.slice(comments.at(-1)?.endIndex ?? 0);
  });
  return (parsed ?? text.replace(/^\s*(\/\/|#|-- ).*/gm, "")).replace(/\s*\n/g, "\n").trim();
}

/** The innermost definition that holds a line. */
export const enclosing = (definitions: Definition[], line: number): Definition | undefined =>
  definitions.findLast(({ start, end }) => start <= line && line <= end);
