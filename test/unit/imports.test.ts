import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const SOURCE = join(import.meta.dir, "../../src");
const transpiler = new Bun.Transpiler({ loader: "ts" });
const nameOf = (file) => relative(SOURCE, file).replaceAll("\\", "/");

/** A `require` counts, because the hook loads its rule tables that way. An `import()` marks code that few calls need. */
const importsOf = (file) =>
  transpiler
    .scanImports(readFileSync(file, "utf8"))
    .filter(({ kind }) => kind !== "dynamic-import")
    .map(({ path }) => (path.startsWith(".") ? nameOf(Bun.resolveSync(path, dirname(file))) : path));

const FILES = [...new Bun.Glob("**/*.ts").scanSync({ cwd: SOURCE, absolute: true })];
const GRAPH = new Map(FILES.map((file) => [nameOf(file), importsOf(file)]));

test("an ordinary tool call loads no library but the shell parser and the glob matcher", () => {
  const loaded = new Set(["main.ts"]);
  for (const name of loaded) for (const next of GRAPH.get(name) ?? []) loaded.add(next);
  expect([...loaded].filter((name) => !GRAPH.has(name)).sort()).toEqual([
    "#yaml",
    "../dist/roster.json",
    "node:child_process",
    "node:fs",
    "node:os",
    "node:path",
    "picomatch/posix",
    "unbash",
  ]);
});

test("core imports nothing above it, and nothing imports the command line", () => {
  const edges = [...GRAPH].flatMap(([from, imports]) => imports.filter((to) => GRAPH.has(to)).map((to) => [from, to]));
  const leaves =
    (folder) =>
    ([from, to]) =>
      from.startsWith(folder) && !to.startsWith(folder);
  expect(edges.filter(leaves("core/"))).toEqual([]);
  expect(edges.map((edge) => edge.toReversed()).filter(leaves("cli/"))).toEqual([]);
});
