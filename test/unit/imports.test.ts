import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const SOURCE = join(import.meta.dir, "../../src");
const transpiler = new Bun.Transpiler({ loader: "ts" });
const nameOf = (file) => relative(SOURCE, file).replaceAll("\\", "/");

/** A `require` counts, because the hook loads its rule tables that way. */
const importsOf = (file, kinds) =>
  transpiler
    .scanImports(readFileSync(file, "utf8"))
    .filter(({ kind }) => kinds.includes(kind))
    .map(({ path }) => (path.startsWith(".") ? nameOf(Bun.resolveSync(path, dirname(file))) : path));

const FILES = [...new Bun.Glob("**/*.ts").scanSync({ cwd: SOURCE, absolute: true })];
const graphOf = (...kinds) => new Map(FILES.map((file) => [nameOf(file), importsOf(file, kinds)]));

test("an ordinary tool call loads no library but the shell parser", () => {
  const graph = graphOf("import-statement");
  const loaded = new Set(["main.ts", ...[...graph.keys()].filter((name) => /^access\/programs|wire\.ts$/.test(name))]);
  for (const name of loaded) for (const next of graph.get(name) ?? []) loaded.add(next);
  expect([...loaded].filter((name) => !graph.has(name) && !name.endsWith(".json")).sort()).toEqual([
    "node:fs",
    "node:path",
    "unbash",
  ]);
});

/** Each folder may import only those before it. */
const LAYERS =
  "core fence api config catalog hosts memory runners steps instruments forge patch setup scratch store waiting proof land journal access contracts hook install cost team doctor release run publish pipeline triage cli main.ts".split(
    " ",
  );

test("imports go one way", () => {
  const graph = graphOf("import-statement", "require-call", "dynamic-import");
  const layerOf = (name) => LAYERS.indexOf(name.split("/")[0]);
  const edges = [...graph].flatMap(([from, imports]) => imports.filter((to) => graph.has(to)).map((to) => [from, to]));
  expect([...graph.keys()].filter((name) => layerOf(name) < 0)).toEqual([]);
  expect(edges.filter(([from, to]) => layerOf(to) > layerOf(from))).toEqual([]);
  expect(edges.filter(([from, to]) => to.startsWith("hook/") && !/^(hook|cli|main)/.test(from))).toEqual([]);
});

function reachedFrom(name, graph) {
  const reached = new Set(graph.get(name));
  for (const next of reached) for (const further of graph.get(next) ?? []) reached.add(further);
  return [...reached];
}

test("no file imports itself, by however long a way", () => {
  const graph = graphOf("import-statement", "require-call");
  expect([...graph.keys()].filter((name) => reachedFrom(name, graph).includes(name))).toEqual([]);
});

test("the hook reads the store, and can neither prove nor land", () => {
  const folders = reachedFrom("hook/index.ts", graphOf("import-statement", "require-call", "dynamic-import")).map(
    (name) => name.split("/")[0],
  );
  expect(folders).toContain("store");
  expect(folders.filter((folder) => ["proof", "land", "pipeline"].includes(folder))).toEqual([]);
});
