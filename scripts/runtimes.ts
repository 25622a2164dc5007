import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import lock from "../package-lock.json";
import { type Platform, thisPlatform } from "../src/release/platforms";
import { ROOT, run } from "./compile";

const pinned: Record<string, { version?: string; integrity?: string }> = lock.packages;

/** Bun for another platform, from its own npm package, checked against the lock file. */
export async function runtimeFor(platform: Platform): Promise<string> {
  if (platform === thisPlatform()) return process.execPath;
  const name = `@oven/bun-${platform.replace("arm64", "aarch64")}`;
  const { version, integrity } = pinned[`node_modules/${name}`] ?? {};
  const folder = join(ROOT, "node_modules/.cache/runtimes", `${platform}-${version}`);
  const runtime = join(folder, "package/bin", platform.startsWith("windows") ? "bun.exe" : "bun");
  if (existsSync(runtime)) return runtime;
  mkdirSync(folder, { recursive: true });
  const tarball = join(folder, run(["npm", "pack", "--silent", `${name}@${version}`], folder).trim());
  const bytes = readFileSync(tarball);
  if (`sha512-${Bun.SHA512.hash(bytes, "base64")}` !== integrity)
    throw new Error(`${name} does not match package-lock.json.`);
  await new Bun.Archive(bytes).extract(folder);
  rmSync(tarball);
  return runtime;
}
