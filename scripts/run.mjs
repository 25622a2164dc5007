// Behind every npm script: fetches Bun and the dependencies if they are missing, builds, and runs the task.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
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
    step("npm", ["ci", "--global=false", "--include=dev", "--no-audit", "--no-fund", ...flags], {
      cwd: folder,
      shell: process.platform === "win32",
    });
  writeFileSync(stamp, hash);
}

/**
 * To prepare a git URL, npm runs `npm install` in a clone, and a `-g` reaches that command too. It then installs no
 * dependency, sets the half-unpacked package aside, and puts a link to the clone in its place, which would soon dangle.
 */
function undoGlobalLink() {
  const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: isClone } = process.env;
  if (isGlobal !== "true" || !isClone) return;
  const modules = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules");
  const link = join(modules, "away-team");
  if (!existsSync(link) || realpathSync(link) !== realpathSync(ROOT)) return;
  unlinkSync(link);
  const aside = readdirSync(modules).find((name) => name.startsWith(".away-team-"));
  if (aside) renameSync(join(modules, aside), link);
  else mkdirSync(link);
}

const [task, ...args] = process.argv.slice(2);
// Only the grammars' wasm is used, so their native builds are not wanted.
if (task === "package") undoGlobalLink();
if (task !== "package" || !existsSync(join(ROOT, "node_modules/bun"))) install(ROOT, "--ignore-scripts");
if (task === "test") for (const folder of ["test/hosts", "test/runners"]) install(join(ROOT, folder));
if (task === "mutate") install(join(ROOT, "test/mutation"));
if (task === "bench") for (const folder of ["test/hosts", "bench"]) install(join(ROOT, folder));
const bun = pinnedBun();
if (task !== "package") step(bun, ["scripts/build.ts"]);

if (task === "start")
  await handOver(join(ROOT, "dist/bin", EXECUTABLE_NAME), args, {
    cwd: process.env.INIT_CWD ?? process.env.npm_config_local_prefix,
  });
if (task !== "build") await handOver(bun, [`scripts/${task}.ts`, ...args], { cwd: ROOT });
