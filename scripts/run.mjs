// Behind every npm script: fetches Bun and the dependencies if they are missing, builds, and runs the task.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXECUTABLE_NAME, handOver, pinnedBun, ROOT, step } from "../bin/tools.mjs";

function install(folder, ...flags) {
  const stamp = join(folder, "node_modules", ".lock-hash");
  const hash = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  if (process.versions.bun) step(process.execPath, ["install", "--no-save", ...flags], { cwd: folder });
  else
    step("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", ...flags], {
      cwd: folder,
      shell: process.platform === "win32",
    });
  writeFileSync(stamp, hash);
}

const [task, ...args] = process.argv.slice(2);
// Only the grammars' wasm is used, so their native builds are not wanted. npm has installed everything before `package`.
if (task !== "package") install(ROOT, "--ignore-scripts");
if (task === "test") install(join(ROOT, "test/hosts"));
if (task === "bench") for (const folder of ["test/hosts", "bench"]) install(join(ROOT, folder));
const bun = pinnedBun();
if (task !== "package") step(bun, ["scripts/build.ts"]);

if (task === "start")
  await handOver(join(ROOT, "dist/bin", EXECUTABLE_NAME), args, {
    cwd: process.env.INIT_CWD ?? process.env.npm_config_local_prefix,
  });
if (task !== "build") await handOver(bun, [`scripts/${task}.ts`, ...args], { cwd: ROOT });
