import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMPILE_FLAGS } from "../bin/tools.mjs";
import manifest from "../package.json";
import { GRAMMARS, PARSER_RUNTIME } from "../src/instruments/syntax/grammars";

export const ROOT = join(import.meta.dir, "..");

export function bun(...args: string[]): void {
  const result = Bun.spawnSync([process.execPath, ...args], { cwd: ROOT });
  if (!result.success) throw new Error(`bun ${args.join(" ")} failed:\n${result.stdout}${result.stderr}`);
}

/** A hash of everything that goes into the executable. */
export function sourceHash(): string {
  const hash = new Bun.CryptoHasher("sha256");
  const patterns = ["{src,assets,scripts,bin}/**/*", "hooks/guard.{sh,ps1}", "package.json"];
  const files = patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)]);
  for (const file of files.map((path) => path.replaceAll("\\", "/")).sort())
    hash.update(file).update(readFileSync(join(ROOT, file)));
  return hash.digest("hex").slice(0, 16);
}

/** Makes what the executable embeds besides assets/: the launchers' fallback for Node, and the grammars, compressed. */
export function prepareEmbedded(): void {
  bun("build", "src/hook/portable.ts", "--target=node", "--minify", "--line-limit=400", "--outfile=hooks/guard.mjs");
  mkdirSync(join(ROOT, "dist/grammars"), { recursive: true });
  for (const { name, wasm } of [PARSER_RUNTIME, ...GRAMMARS]) {
    const [packed, bytes] = [
      join(ROOT, "dist/grammars", `${name}.zst`),
      readFileSync(join(ROOT, "node_modules", wasm)),
    ];
    const isCurrent = existsSync(packed) && bytes.equals(Bun.zstdDecompressSync(readFileSync(packed)));
    if (!isCurrent) writeFileSync(packed, Bun.zstdCompressSync(bytes, { level: 12 }));
  }
}

/** `repository` is the address that `update --self` downloads from. */
export const stamps = (repository = manifest.config.repository): string[] => [
  ...["--define", `BUILD_ID=${JSON.stringify(sourceHash())}`],
  ...["--define", `REPOSITORY=${JSON.stringify(repository)}`],
];

export function compile(outfile: string, flags: string[] = stamps()): void {
  bun("build", "src/main.ts", ...COMPILE_FLAGS, ...flags, `--outfile=${outfile}`);
}
