import { join } from "node:path";
import { thisPlatform } from "../src/release/platforms";
import { ROOT } from "./compile";
import { runtimeFor } from "./runtimes";

// `npm test`: lint, types, then every test. Arguments go to `bun test`, and skip the first two.
const filters = process.argv.slice(2);
const succeeds = (argv: string[], stdio: "inherit" | "ignore"): boolean =>
  Bun.which(argv[0] ?? "") !== null && Bun.spawnSync(argv, { cwd: ROOT, stdio: ["ignore", stdio, stdio] }).success;
const tool = (path: string, ...args: string[]): string[] => [
  process.execPath,
  join(ROOT, "node_modules", path),
  ...args,
];

/** A network namespace with nothing but loopback, where the system allows one. */
const ISOLATIONS = [["--net"], ["--net", "--map-current-user", "--keep-caps"]].map((flags) => [
  "unshare",
  ...flags,
  "sh",
  "-c",
  'ip link set lo up && exec "$@"',
  "sh",
]);
const isolation = ISOLATIONS.find((prefix) => succeeds([...prefix, "true"], "ignore"));
if (!isolation) console.warn("No network namespace is available, so only their settings keep the hosts on loopback.");

// The release tests cross-compile, and nothing can be fetched once they run.
if (thisPlatform() === "linux-x64") await runtimeFor("linux-arm64");

const checks = filters.length > 0 ? [] : [tool("@biomejs/biome/bin/biome", "ci"), tool("typescript/bin/tsc")];
const tests = [...(isolation ?? []), process.execPath, "test", "--timeout=300000", ...filters];
process.exitCode = [...checks, tests].every((argv) => succeeds(argv, "inherit")) ? 0 : 1;
