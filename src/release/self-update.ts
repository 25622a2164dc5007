import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { unzipSync } from "fflate";
import { messageOf, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { runLimited } from "../core/process";
import { redact } from "../core/redact";
import { VERSION } from "../core/release";
import { copyExecutable } from "../core/write";
import { archiveName, executableName, type Platform, SUMS_FILE, thisPlatform } from "./platforms";

const DOWNLOAD_MS = 600_000;

const OWNERS: [RegExp, string][] = [
  [/\/Cellar\/away-team\//, "Run `brew upgrade away-team`"],
  [/[\\/]apps[\\/]away-team[\\/][^\\/]+[\\/]away-team\.exe$/i, "Run `scoop update away-team`"],
  // The package is not in npm's registry, where a stranger could take its name.
  [/[\\/](node_modules|away-team-npm)[\\/]/, "Install the newer tarball or git URL with npm, as you did this one"],
  [/[\\/]mise[\\/]installs[\\/]/, "Run `mise upgrade`"],
  // Other managers keep each version in a folder of its own, which must go on holding that version.
  [
    /[\\/](\.?asdf|aquaproj-aqua|\.proto|WinGet|nix[\\/]store)[\\/]|[\\/]v?\d+\.\d+\.\d+[\\/](bin[\\/])?[^\\/]+$/,
    "Upgrade it there",
  ],
];

/** How to upgrade this executable, if a package or version manager owns it. */
export const upgradeAdviceFor = (executable: string): string | undefined =>
  OWNERS.find(([path]) => path.test(executable))?.[1];

async function fetchFile(from: string, name: string, machine: Machine): Promise<Uint8Array> {
  const address = `${from.replace(/\/+$/, "")}/${name}`;
  try {
    if (!/^https?:\/\//i.test(from))
      return readFileSync(resolve(machine.cwd, from.startsWith("file:") ? fileURLToPath(from) : from, name));
    const response = await fetch(address, {
      signal: AbortSignal.timeout(DOWNLOAD_MS),
      // A mirror may label a .tar.gz as an encoding, and the checksum is that of the file as it is stored.
      decompress: false,
      headers: { "accept-encoding": "identity" },
    });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await response.bytes();
  } catch (error) {
    throw new UserError(redact(`Could not get ${address}: ${messageOf(error)}. Nothing was changed.`));
  }
}

async function download(from: string, platform: Platform, machine: Machine): Promise<Uint8Array> {
  const name = archiveName(platform);
  const wanted = executableName(platform);
  const sums = new TextDecoder()
    .decode(await fetchFile(from, SUMS_FILE, machine))
    .split("\n")
    .map((line) => line.trim().split(/[\s*]+/));
  const expected = sums.find(([, file]) => file === name)?.[0]?.toLowerCase();
  if (!expected) throw new UserError(`${SUMS_FILE} does not list ${name}. Nothing was changed.`);
  const archive = await fetchFile(from, name, machine);
  if (Bun.SHA256.hash(archive, "hex") !== expected)
    throw new UserError(`The checksum of ${name} is wrong. Nothing was changed.`);
  const bytes = name.endsWith(".zip")
    ? unzipSync(archive)[wanted]
    : await (await new Bun.Archive(archive).files()).get(wanted)?.bytes();
  if (!bytes) throw new UserError(`${name} holds no ${wanted}. Nothing was changed.`);
  return bytes;
}

export interface SelfUpdate {
  from: string;
  /** The version that was asked for. */
  version: string | undefined;
  force: boolean;
  dryRun: boolean;
}

/** Replaces the running executable with a release's, once that has been seen to start. Returns its version, or undefined if it is the same. */
export async function replaceSelf(
  machine: Machine,
  { from, version, force, dryRun }: SelfUpdate,
): Promise<string | undefined> {
  const platform = thisPlatform();
  const self = process.execPath;
  if (!platform) throw new UserError("No release is built for this platform.");
  const bytes = await download(from, platform, machine);
  if (readFileSync(self).equals(bytes)) return undefined;
  // Beside the old one, since the temp folder may forbid running programs.
  const stage = mkdtempSync(join(dirname(self), ".away-team-"));
  try {
    const fresh = join(stage, executableName(platform));
    writeFileSync(fresh, bytes, { mode: 0o755 });
    const { code, stdout } = await runLimited([fresh, "--version"], { machine, seconds: 60 });
    const found = stdout.trim();
    if (code !== 0 || !/^\d+\.\d+\.\d+/.test(found))
      throw new UserError("The new executable does not start here. Nothing was changed.");
    if (version && found !== version)
      throw new UserError(`That release is ${found}, not ${version}. Nothing was changed.`);
    if (Bun.semver.order(found, VERSION) < 0 && !force)
      throw new UserError(`That release is ${found}, older than this ${VERSION}. --force downgrades.`);
    if (!dryRun) copyExecutable(fresh, self);
    return found;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
