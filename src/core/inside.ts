import { dirname } from "node:path";
import { UserError } from "./errors";
import { isInside } from "./read";
import { writeAtomic, writeTarget } from "./write";

/** A symlink in a cloned repository must not carry a read or a write out of it. */
export function requireInside(root: string, path: string): string {
  if (isInside(root, writeTarget(dirname(path))) && isInside(root, writeTarget(path))) return path;
  throw new UserError(`${path} leads out of the repository through a symlink. Nothing was changed.`);
}

export const writeInside = (root: string, path: string, text: string): void =>
  writeAtomic(requireInside(root, path), text);
