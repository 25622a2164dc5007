import { basename, join } from "node:path";

/** A file in a folder that the build embeds. The executable keeps each such folder under its last name alone. */
export const embedded = (folder: "assets" | "hooks" | "dist/grammars", ...parts: string[]): string =>
  join(import.meta.dir, Bun.isStandaloneExecutable ? basename(folder) : join("../..", folder), ...parts);
