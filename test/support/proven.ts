import { rmSync } from "node:fs";
import { join } from "node:path";
import { world } from "./world";

export const LINES = "fee=0\n2\n3\n4\n5\n6\n7\n8\n9\n";
export const FIXED = LINES.replace("fee=0", "fee=5");

/** A checkout with a proven patch, and the user's staged and unstaged work in the same file. */
export async function proven({ eol = "\n", settings = {}, files = {} } = {}) {
  const text = (lines) => lines.replaceAll("\n", eol);
  const place = world({ files: { fee: LINES, old: "", ...files } });
  for (const [key, value] of Object.entries(settings)) place.git("config", key, value);
  place.put("fee", text(LINES.replace("6", "staged")));
  place.git("add", "fee");
  place.put("fee", text(LINES.replace("6", "staged").replace("9", "unstaged")));
  const { id, path } = await place.json("scratch");
  place.put(join(path, "fee"), place.read("fee").replace("fee=0", "fee=5"));
  place.put(join(path, "test/fee.sh"), "grep -q fee=5 fee");
  rmSync(join(path, "old"));
  const { id: proof } = JSON.parse(await place.ok(`verify --in ${id} --json --repeat 1 -- sh test/fee.sh`));
  const state = () => [place.snapshot(place.repo), place.git("ls-files", "-s"), place.git("branch", "-v")];
  const hook = (name, script) => place.put(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  return { ...place, scratch: path, proof, state, before: state(), hook };
}
