import { guard, parseHookArguments } from "./hook";

// The hook runs before every tool call of a crew agent, so it pays neither for the command line nor for an `import()`.
const args = process.argv.slice(2);
const hook = args[0] === "guard" ? parseHookArguments(args.slice(1)) : undefined;
if (hook) await guard(hook, Bun.stdin.stream(), () => import("./contracts/welcome"));
else await (await import("./cli")).main(args);
