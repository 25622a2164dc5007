import { rmSync } from "node:fs";
import { join } from "node:path";
import { HOST_IDS } from "../src/core/host-ids";
import { ROOT } from "./compile";
import { pluginFiles } from "./plugin-files";

// `npm run plugins`: writes the committed plugins again.
const files = pluginFiles();
for (const host of HOST_IDS) rmSync(join(ROOT, "dist", host), { recursive: true, force: true });
for (const [path, content] of Object.entries(files)) await Bun.write(join(ROOT, path), content);
