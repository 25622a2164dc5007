import { existsSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMPILE_FLAGS } from "../bin/tools.mjs";
import manifest from "../package.json";
import { builtInRoster } from "../src/catalog/roster";
import { GRAMMARS, PARSER_RUNTIME } from "../src/instruments/syntax/grammars";
import { type Platform, thisPlatform } from "../src/release/platforms";

export const ROOT = join(import.meta.dir, "..");

export function run(argv: string[], cwd = ROOT): string {
  const result = Bun.spawnSync(argv, { cwd });
  if (!result.success) throw new Error(`${argv.join(" ")} failed:\n${result.stdout}${result.stderr}`);
  return result.stdout.toString();
}

export const bun = (...args: string[]): string => run([process.execPath, ...args]);

/** A hash of everything that goes into the executable. */
export function sourceHash(): string {
  const hash = new Bun.CryptoHasher("sha256");
  const patterns = [
    "{src,assets,bin}/**/*",
    "scripts/{compile,own-flags}.ts",
    "hooks/{guard.sh,guard.ps1,opencode.js}",
    "package.json",
  ];
  const files = patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)]);
  for (const file of files.map((path) => path.replaceAll("\\", "/")).sort())
    hash.update(file).update(readFileSync(join(ROOT, file)));
  return hash.digest("hex").slice(0, 16);
}

/** Makes what the executable embeds besides assets/: the hook's roster and flag table, the launchers' fallback for Node, and the grammars. */
export function prepareEmbedded(): void {
  mkdirSync(join(ROOT, "dist/grammars"), { recursive: true });
  writeFileSync(join(ROOT, "dist/roster.json"), JSON.stringify(builtInRoster()));
  writeFileSync(join(ROOT, "dist/own-flags.json"), bun("scripts/own-flags.ts"));
  bun("build", "src/hook/portable.ts", "--target=node", "--minify", "--line-limit=400", "--outfile=hooks/guard.mjs");
  for (const { name, wasm } of [PARSER_RUNTIME, ...GRAMMARS]) {
    const packed = join(ROOT, "dist/grammars", `${name}.zst`);
    const bytes = readFileSync(join(ROOT, "node_modules", wasm));
    const isCurrent = existsSync(packed) && bytes.equals(Bun.zstdDecompressSync(readFileSync(packed)));
    if (!isCurrent) writeFileSync(packed, Bun.zstdCompressSync(bytes, { level: 12 }));
  }
}

/** `repository` is the address that `update --self` downloads from. */
export const stamps = (repository = manifest.config.repository): string[] => [
  ...["--define", `BUILD_ID=${JSON.stringify(sourceHash() + repository)}`],
  ...["--define", `REPOSITORY=${JSON.stringify(repository)}`],
];

export const EPOCH = new Date(Date.UTC(2000, 0));

const TRIM = ["--trim", "--trim-locales=en"];

export const AHEAD_OF_TIME = ["--aot", "--no-compile-function-source", ...TRIM];

/** Bytecode for every function would take Windows past 100 MB. */
export const asBytecode = (platform: Platform | undefined): string[] => [
  "--bytecode",
  ...(platform?.startsWith("windows") ? ["--bytecode-depth=0"] : []),
  ...TRIM,
];

export function compile(outfile: string, flags: string[], entry = "src/main.ts"): void {
  // `--aot` embeds each file's time with it, and two builds must give the same bytes.
  const embedded = ["assets", "hooks", "dist/grammars"].flatMap((folder) => [
    ...new Bun.Glob("**").scanSync({ cwd: join(ROOT, folder), absolute: true }),
  ]);
  for (const file of embedded) utimesSync(file, EPOCH, EPOCH);
  bun("build", entry, ...COMPILE_FLAGS, ...flags, `--outfile=${outfile}`);
}

export const MAX_BYTES = 100_000_000;

/** `--aot` is experimental in Bun, and builds only for the machine that it runs on. Bytecode stands in where it fails. */
export function compileForThisMachine(outfile: string, flags: string[]): void {
  try {
    compile(outfile, [...AHEAD_OF_TIME, ...flags]);
    if (statSync(outfile).size > MAX_BYTES) throw new Error("The executable is too large.");
    run([outfile, "--help"]);
  } catch (error) {
    console.warn(`Building as bytecode, which starts slower. ${error}`);
    compile(outfile, [...asBytecode(thisPlatform()), ...flags]);
  }
}
