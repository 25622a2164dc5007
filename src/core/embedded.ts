import { basename, join } from "node:path";

/** A bytecode build keeps all modules in one folder, and each embedded folder beside them. Other builds keep the source's layout. */
const isFlat = basename(import.meta.dir) !== "core";

/** A file in a folder that the build embeds. */
export const embedded = (folder: "assets" | "hooks" | "dist/grammars", ...parts: string[]): string =>
  join(import.meta.dir, isFlat ? basename(folder) : join("../..", folder), ...parts);
