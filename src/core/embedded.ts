import { join } from "node:path";

/** A file or folder that the build embeds, by its path in the checkout. */
export const embedded = (...parts: string[]): string =>
  join(import.meta.dir, Bun.isStandaloneExecutable ? "." : "../..", ...parts);
