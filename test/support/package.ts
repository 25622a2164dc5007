import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./world";

/** Runs npm with this machine's settings, for its cache; the network namespace keeps it from fetching. */
export function npm(cwd, ...args) {
  const result = Bun.spawnSync(["npm", ...args, "--offline", "--no-audit", "--no-fund"], { cwd });
  if (!result.success) throw new Error(`npm ${args.join(" ")}:\n${result.stdout}${result.stderr}`);
  return result.stdout.toString().trim();
}

/** The files that a clone would have, with those not yet committed. */
export function copyCheckout(folder) {
  const listed = Bun.spawnSync(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const path of listed.stdout.toString().split("\0"))
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(folder, path));
  return folder;
}

/** Packs a copy of the checkout, and returns the tarball. */
export function packed(top) {
  const source = copyCheckout(join(top, "source"));
  symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));
  return join(source, npm(source, "pack", "--silent").split("\n").at(-1));
}

/** A new project that depends on the package. Its lock file is seeded from ours, so npm needs no registry. */
export async function consumer(top, spec) {
  const folder = join(top, "consumer");
  mkdirSync(folder);
  const { packages } = await Bun.file(join(ROOT, "package-lock.json")).json();
  const runtime = Object.entries(packages).filter(([path, { dev }]) => path && !dev);
  const root = { type: "module", dependencies: packages[""].dependencies };
  await Bun.write(join(folder, "package.json"), JSON.stringify(root));
  await Bun.write(
    join(folder, "package-lock.json"),
    JSON.stringify({ lockfileVersion: 3, packages: { "": root, ...Object.fromEntries(runtime) } }),
  );
  npm(folder, "install", spec);
  return folder;
}
