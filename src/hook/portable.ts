import { guard, parseHookArguments } from "./index";

// The entry of guard.mjs: the same guard as a script, for machines that have Node and no away-team executable.
const args = parseHookArguments(process.argv.slice(2));
if (args) await guard(args, process.stdin);
console.error("usage: guard.mjs [--host HOST] [--agent NAME]... [--shared SCOPE]");
process.exit(2);
