#!/usr/bin/env node
import { execFileSync } from "node:child_process";
// The npm package's command. It compiles the native executable once, and hands over to it. Hooks never come through
// here: `install` copies that executable to a place of its own.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { COMPILE_FLAGS, EXECUTABLE_NAME, handOver, pinnedBun, ROOT } from "./tools.mjs";

const entry = "dist/app/main.js";
const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
const cache = join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "away-team-npm");
// The entry names its chunks by their content, and one of those holds the hash of all the sources.
const build = createHash("sha256")
  .update(readFileSync(join(ROOT, entry)))
  .digest("hex")
  .slice(0, 16);
const executable = join(cache, build, EXECUTABLE_NAME);

if (!existsSync(executable)) {
  mkdirSync(join(cache, build), { recursive: true });
  const stage = mkdtempSync(join(cache, build, "stage-"));
  try {
    const outfile = join(stage, EXECUTABLE_NAME);
    execFileSync(pinnedBun(), ["build", entry, ...COMPILE_FLAGS, "--bytecode", `--outfile=${outfile}`], {
      cwd: ROOT,
      stdio: "pipe",
    });
    renameSync(outfile, executable);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
  // Windows will not remove one that is still running; a later build tries again.
  for (const old of readdirSync(cache))
    if (old !== build) await rm(join(cache, old), { recursive: true }).catch(() => {});
}
await handOver(executable, process.argv.slice(2));
