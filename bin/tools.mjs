// What the Node entry points share. They run before Bun is there, so they are plain JavaScript.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = join(dirname(fileURLToPath(import.meta.url)), "..");

export const EXECUTABLE_NAME = process.platform === "win32" ? "away-team.exe" : "away-team";

export const COMPILE_FLAGS = [
  ...["--compile", "--format=esm", "--splitting", "--minify"],
  ...["--asset=assets", "--asset=hooks", "--asset=dist/grammars"],
  // Without these two, any repository's bunfig.toml or .env would run code inside the guard.
  ...["--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"],
];

/** Runs a step of the set-up. Its output goes to standard error, which keeps the program's own output clean. */
export function step(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed${error ? `: ${error.message}` : ""}`);
}

/** The pinned Bun. Its package holds only a placeholder until its install script has run. */
export function pinnedBun() {
  const folder = dirname(createRequire(import.meta.url).resolve("bun/package.json"));
  const bun = join(folder, "bin", "bun.exe");
  if ((statSync(bun, { throwIfNoEntry: false })?.size ?? 0) < 1e6)
    step(process.execPath, ["install.js"], { cwd: folder });
  return bun;
}

/** Hands the terminal to a program, and ends as it ends. */
export async function handOver(program, args, options = {}) {
  const child = spawn(program, args, { stdio: "inherit", ...options });
  // A terminal sends Ctrl-C to the program itself, and a second signal would mean more than the first.
  process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit");
  process.exit(code ?? 130);
}
