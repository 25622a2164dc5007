import { join, relative } from "node:path";
import manifest from "../package.json";
import { builtInCatalog, crewNamed } from "../src/catalog/load";
import { defaultConfig } from "../src/config/schema";
import { jsonText, readJson } from "../src/core/json-file";
import { PRODUCT } from "../src/core/roles";
import { ALL_HOSTS } from "../src/hosts";
import { ALWAYS_NAMED, grantsOf } from "../src/install/mcp";
import { launcherFiles, renderHost } from "../src/install/render";
import { ROOT } from "./compile";

/** The plugins' version, and the hash of what they held when it was given. */
export const LOCK = "dist/plugins.json";

/** A host keeps a plugin by its version, so changed content gets a new patch number. */
export function versionFor(hash: string, last: { version?: unknown; hash?: unknown }): string {
  const series = manifest.version.split(".", 2).join(".");
  const old = String(last.version);
  if (!old.startsWith(`${series}.`)) return `${series}.0`;
  return hash === last.hash ? old : `${series}.${Number(old.split(".")[2]) + 1}`;
}

/** Every file of the three plugins and their marketplaces, by its path from the checkout's root. */
export function pluginFiles(): Record<string, string> {
  const catalog = builtInCatalog();
  const crew = crewNamed(catalog, "bug");
  const team = { catalog, config: defaultConfig(), crews: [crew], mcp: grantsOf(ALWAYS_NAMED, [], []) };
  const hosts = ALL_HOSTS.filter(({ marketplace }) => marketplace);
  const contents = hosts.flatMap((host) => {
    const folder = join(ROOT, "dist", host.id);
    const outputs = [...renderHost(host, { scope: "plugin", folder }, team), ...launcherFiles(join(folder, "hooks"))];
    return outputs.flatMap((output) =>
      "content" in output ? [[relative(ROOT, output.path).replaceAll("\\", "/"), output.content]] : [],
    );
  });
  const manifestsAt = (version: string): string[][] =>
    hosts.flatMap((host) => {
      const note = host.marketplace?.hasAgents
        ? ""
        : ` Its agents come from \`away-team install --target ${host.id}\`.`;
      const info = { name: PRODUCT, version, description: crew.description + note, folder: `dist/${host.id}` };
      return Object.entries(host.marketplace?.manifests(info) ?? {}).map(([path, value]) => [path, jsonText(value)]);
    });
  const hash = Bun.SHA256.hash(JSON.stringify([contents, manifestsAt("")]), "hex");
  const version = versionFor(hash, readJson(join(ROOT, LOCK)));
  return Object.fromEntries([...contents, ...manifestsAt(version), [LOCK, jsonText({ version, hash })]]);
}
