import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { zipSync } from "fflate";
import { createTar } from "nanotar";
import manifest from "../package.json";
import {
  archiveName,
  executableName,
  PLATFORMS,
  type Platform,
  SUMS_FILE,
  thisPlatform,
} from "../src/release/platforms";
import { asBytecode, compile, compileForThisMachine, EPOCH, MAX_BYTES, prepareEmbedded, ROOT, stamps } from "./compile";
import { homebrewFormula, scoopManifest } from "./manifests";
import { runtimeFor } from "./runtimes";

// `npm run release`. --pack-only packs the executables that are in OUT/bin already, as after signing them.
const { values: options } = parseArgs({
  options: {
    repository: { type: "string", default: manifest.config.repository },
    platform: { type: "string", multiple: true, default: [...PLATFORMS] },
    out: { type: "string", default: "dist/release" },
    "pack-only": { type: "boolean", default: false },
  },
});
const out = resolve(ROOT, options.out);
const repository = options.repository.replace(/\/+$/, "");
if (repository && !/^https?:\/\/[\w.:/~-]+$/.test(repository))
  throw new Error(`--repository must be a plain URL, not ${repository}.`);
const unknown = options.platform.find((name) => !PLATFORMS.some((platform) => platform === name));
if (unknown) throw new Error(`--platform cannot be ${unknown}. Choose from ${PLATFORMS.join(", ")}.`);

/** Fixed times and owners, so that two builds give the same bytes. */
function pack(platform: Platform, executable: Uint8Array): Uint8Array {
  const name = executableName(platform);
  const licence = readFileSync(join(ROOT, "LICENSE"));
  if (name.endsWith(".exe")) return zipSync({ [name]: executable, LICENSE: licence }, { mtime: "2000-01-01T00:00" });
  const files = [
    { name, data: executable, attrs: { mode: "755" } },
    { name: "LICENSE", data: licence, attrs: { mode: "644" } },
  ];
  return Bun.gzipSync(new Uint8Array(createTar(files, { attrs: { mtime: EPOCH.getTime(), uid: 0, gid: 0 } })));
}

async function build(platform: Platform, file: string): Promise<void> {
  if (platform === thisPlatform()) return compileForThisMachine(file, stamps(repository));
  const cross = [`--target=bun-${platform}`, `--compile-executable-path=${await runtimeFor(platform)}`];
  compile(file, [...asBytecode(platform), ...stamps(repository), ...cross]);
}

mkdirSync(out, { recursive: true });
if (!options["pack-only"]) prepareEmbedded();
const sums = new Map<Platform, string>();
for (const platform of PLATFORMS.filter((name) => options.platform.includes(name))) {
  const file = join(out, "bin", platform, executableName(platform));
  if (!options["pack-only"]) await build(platform, file);
  const { size } = statSync(file);
  if (size > MAX_BYTES) throw new Error(`${file} has ${size} bytes, over the limit of ${MAX_BYTES}.`);
  const archive = pack(platform, readFileSync(file));
  writeFileSync(join(out, archiveName(platform)), archive);
  sums.set(platform, Bun.SHA256.hash(archive, "hex"));
  console.log(`${platform.padEnd(17)} ${(size / 1e6).toFixed(1)} MB, ${(archive.length / 1e6).toFixed(1)} MB packed`);
}

// With no repository yet, the formula and the manifest point at this folder. Homebrew takes a formula only from a tap.
const local = pathToFileURL(out).href;
const release = {
  folder: repository ? `${repository}/releases/download/v${manifest.version}` : local,
  homepage: repository || local,
  sums,
};
writeFileSync(join(out, SUMS_FILE), [...sums].map(([platform, sum]) => `${sum}  ${archiveName(platform)}\n`).join(""));
writeFileSync(join(out, "away-team.rb"), homebrewFormula(release));
writeFileSync(join(out, "away-team.json"), scoopManifest(release));
for (const name of ["install.sh", "install.ps1"])
  writeFileSync(
    join(out, name),
    readFileSync(join(ROOT, name), "utf8").replace(/^(\$?repository ?= ?)''/m, `$1'${repository}'`),
  );
