import { mkdirSync } from "node:fs";
import { join } from "node:path";
import manifest from "../package.json";
import { thisPlatform } from "../src/release/platforms";
import { ROOT, run } from "./compile";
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

// Nothing can be fetched once the tests run, and the release tests cross-compile.
if (thisPlatform() === "linux-x64") await runtimeFor("linux-arm64");
// A global install has no lock file, so it needs the registry's lists of versions, which `npm ci` does not cache.
if (process.platform !== "win32" && Bun.which("npm")) {
  const specs = Object.entries(manifest.dependencies).map(([name, version]) => `${name}@${version}`);
  const prefix = join(ROOT, "node_modules/.cache/global");
  mkdirSync(join(prefix, "lib"), { recursive: true });
  run(["npm", "install", "--global", "--dry-run", "--prefer-offline", "--prefix", prefix, ...specs], ROOT);
}

const checks = filters.length > 0 ? [] : [tool("@biomejs/biome/bin/biome", "ci"), tool("typescript/bin/tsc")];
const tests = isolated([process.execPath, "test", "--timeout=300000", "--parallel", ...filters]);
process.exitCode = [...checks, tests].every(succeeds) ? 0 : 1;
