import type { TempFiles } from "../fence/temp-files";
import type { CopyOptions } from "../scratch/fill";
import type { CheckRequest } from "./checks/checking";
import type { ProvingCopy } from "./copy";
import type { ProofResult } from "./result";
import type { Subject } from "./subject";

/** How long a check may take, unless the user has set a limit. */
export const CHECK_SECONDS = 1800;

export interface ProveOptions extends CopyOptions, Pick<CheckRequest, "mayRun"> {
  repeat?: number | undefined;
  /** A command whose output is compared between the two sides. */
  compare?: string | undefined;
  /** The scripts in the temp folder that it names. */
  tempFiles?: TempFiles | undefined;
  /** What an agent's shell has set. It reaches the patch's own test, and no check. */
  variables?: Record<string, string> | undefined;
  checkSeconds?: number | undefined;
  /** Set in a process that has an agent at work. It then believes no result that it finds in a file. */
  hasAgent?: boolean | undefined;
  /** Leaves out the search for untested parts, and further runs of the test. */
  skipsExtras?: boolean;
  /** Told the proof as it stands, from the moment that the patch's own test has passed. */
  onProgress?(result: ProofResult): void;
}

/** One call of `prove`. */
export interface ProofCall {
  copy: ProvingCopy;
  subject: Subject;
  options: ProveOptions;
}
