import { join } from "node:path";
import { thisPlatform } from "../src/release/platforms";
import { ROOT } from "./compile";
import { isolated } from "./isolation";
import { runtimeFor } from "./runtimes";

// `npm test`: lint, types, then every test. Arguments go to `bun test`, and skip the first two.
const filters = process.argv.slice(2);
const tool = (path: string, ...args: string[]): string[] => [
  process.execPath,
  join(ROOT, "node_modules", path),
  ...args,
];
const succeeds = (argv: string[]): boolean =>
  Bun.spawnSync(argv, { cwd: ROOT, stdio: ["ignore", "inherit", "inherit"] }).success;

// The release tests cross-compile, and nothing can be fetched once they run.
if (thisPlatform() === "linux-x64") await runtimeFor("linux-arm64");

const checks = filters.length > 0 ? [] : [tool("@biomejs/biome/bin/biome", "ci"), tool("typescript/bin/tsc")];
const tests = isolated([process.execPath, "test", "--timeout=300000", ...filters]);
process.exitCode = [...checks, tests].every(succeeds) ? 0 : 1;
