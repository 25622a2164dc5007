import type { Rule } from "../call";
import { isOneOf, runs, type Table } from "./rules";
import { isReporting, runTask } from "./scripts";

/** It writes to the place that one of `outputs` names, or else to `otherwise`. With `verbs`, only those generate. */
const generator =
  (outputs = "", { verbs = "", otherwise = "." } = {}): Rule =>
  (call) => {
    const options = call.options({ valued: outputs, whole: true });
    call.does("run");
    if (isReporting(call.args) || (verbs && !isOneOf(options.operands[0], verbs))) return;
    call.write(options.value(outputs) ?? otherwise, "folder");
  };

const toOutput = (outputs: string): Rule => generator(outputs, { otherwise: "" });

const protoc: Rule = (call) => {
  call.does("run");
  for (const [at, arg] of call.args.entries()) {
    const [, given] = /^(?:--[\w-]+_out|-o$)(?:=(.*))?$/.exec(arg) ?? [arg, ""];
    call.write((given ?? call.args[at + 1])?.replace(/^[^:]{2,}:/, ""), "folder");
  }
};

const SCAFFOLDS = "generate g destroy d new n add update";
const framework: Rule = (call) => {
  if (!isOneOf(call.args[0], SCAFFOLDS)) return runTask(call, call.args[0] ?? "", call.args);
  return call.has(/^(-p|-d)$/) || isReporting(call.args) ? runs(call) : call.write(".", "tree");
};

export const GENERATORS: Table = {
  "protoc grpc_tools.protoc": protoc,
  "rails ng nest ember hanami": framework,
  "buf sqlc swag swagger kiota templ ent": generator("-o --output -t --target", { verbs: "generate init gen" }),
  "openapi-generator openapi-generator-cli swagger-codegen": generator("-o --output", { verbs: "generate batch" }),
  "graphql-codegen gql-gen gqlgen orval kubb mockery wire relay-compiler yo plop hygen kysely-codegen controller-gen":
    generator(),
  "stringer thrift flatc antlr antlr4 cookiecutter": generator("-o -out -output --output-dir"),
  copier: generator("", { verbs: "copy update" }),
  "mockgen oapi-codegen openapi-typescript bindgen cbindgen quicktype json2ts datamodel-codegen stubgen sqlacodegen":
    toOutput("-o --output -destination --destination --out --outfile"),
  build_runner: generator("-o --output", { verbs: "build watch" }),
};
