import { parseHookArguments } from "./hook/arguments";

// The hook runs before every tool call of a crew agent, so it must not pay for loading the command line.
const args = process.argv.slice(2);
const hook = args[0] === "guard" ? parseHookArguments(args.slice(1)) : undefined;
if (hook) await (await import("./hook")).guard(hook, Bun.stdin.stream());
else await (await import("./cli")).main(args);
