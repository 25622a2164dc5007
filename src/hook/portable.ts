import { guard, parseHookArguments } from "./index";

// The entry of guard.mjs: the same guard as a script, for machines that have Node and no away-team executable.

// Node 20 lacks this.
Map.groupBy ??= <Key, Item>(items: Iterable<Item>, keyOf: (item: Item, at: number) => Key): Map<Key, Item[]> => {
  const groups = new Map<Key, Item[]>();
  for (const [at, item] of [...items].entries()) {
    const key = keyOf(item, at);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
};

const args = parseHookArguments(process.argv.slice(2));
if (args) await guard(args, process.stdin);
console.error("usage: guard.mjs [--host HOST] [--agent NAME]... [--shared SCOPE]");
process.exit(2);
