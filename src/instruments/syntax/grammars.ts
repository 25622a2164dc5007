import { extensionOf } from "../../core/files";
import { words } from "../../core/values";

export interface Grammar {
  name: string;
  /** The grammar package's own build, by its path in node_modules. */
  wasm: string;
  extensions: string[];
  /** The node types that define something. */
  definitions: string[];
}

export const PARSER_RUNTIME = { name: "runtime", wasm: "web-tree-sitter/web-tree-sitter.wasm" };

const grammar = (name: string, extensions: string, definitions: string, from = `tree-sitter-${name}`): Grammar => ({
  name,
  wasm: `${from}/tree-sitter-${name}.wasm`,
  extensions: words(extensions),
  definitions: words(definitions),
});

const SCRIPT = `function_declaration generator_function_declaration class_declaration method_definition variable_declarator
  field_definition pair assignment_expression call_expression`;
const TYPED_SCRIPT = `${SCRIPT} abstract_class_declaration interface_declaration type_alias_declaration enum_declaration
  internal_module public_field_definition function_signature method_signature abstract_method_signature`;
const C =
  "function_definition struct_specifier union_specifier enum_specifier type_definition preproc_function_def declaration";
const MANAGED = "class_declaration interface_declaration enum_declaration method_declaration";

export const GRAMMARS: Grammar[] = [
  grammar("python", "py pyi", "function_definition class_definition assignment"),
  grammar("javascript", "js mjs cjs jsx", SCRIPT),
  grammar("typescript", "ts mts cts", TYPED_SCRIPT),
  grammar("tsx", "tsx", TYPED_SCRIPT, "tree-sitter-typescript"),
  grammar(
    "go",
    "go",
    "function_declaration method_declaration type_spec const_spec var_spec method_elem call_expression",
  ),
  grammar(
    "rust",
    "rs",
    "function_item function_signature_item struct_item enum_item trait_item impl_item mod_item macro_definition type_item const_item static_item",
  ),
  grammar("java", "java", `${MANAGED} record_declaration constructor_declaration annotation_type_declaration`),
  grammar(
    "kotlin",
    "kt kts",
    "class_declaration object_declaration function_declaration secondary_constructor call_expression",
    "@tree-sitter-grammars/tree-sitter-kotlin",
  ),
  grammar(
    "c_sharp",
    "cs",
    `${MANAGED} struct_declaration record_declaration constructor_declaration property_declaration local_function_statement
 operator_declaration conversion_operator_declaration indexer_declaration event_declaration delegate_declaration destructor_declaration`,
    "tree-sitter-c-sharp",
  ),
  grammar("ruby", "rb rake", "class module method singleton_method call"),
  grammar(
    "php",
    "php",
    `${MANAGED} function_definition trait_declaration function_call_expression scoped_call_expression`,
  ),
  grammar("c", "c", C),
  grammar("cpp", "cc cpp cxx h hh hpp hxx", `${C} class_specifier namespace_definition field_declaration`),
];

export const grammarOf = (path: string): Grammar | undefined =>
  GRAMMARS.find(({ extensions }) => extensions.includes(extensionOf(path)));
