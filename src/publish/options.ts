import type { Machine } from "../core/machine";
import type { Patience } from "../forge/client";
import type { Forge } from "../forge/forge";
import type { CopyOptions } from "../scratch/fill";

export interface PublishOptions {
  checkout: string;
  machine: Machine;
  patience: Patience;
  isDraft?: boolean | undefined;
  /** How the user's hooks are run. Undefined where none of the repository's code may. */
  hooks?: CopyOptions | undefined;
  /** Hidden lines for the description. */
  marks?: string[];
  /** The client to use, where the caller has one. */
  forge?: Forge | undefined;
}
