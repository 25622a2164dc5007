import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type Lock, tryLock } from "../../core/lock";
import { type CheckResult, runCheck } from "../../instruments/check";
import { bytesOf, type Content, statIn, writeContents } from "../content";
import { commandIn } from "../scratch/environment";
import { type CopyOptions, refresh, relocationOf } from "../scratch/fill";
import { allScratches, createScratch, newId, recordOf, type Scratch } from "../scratch/store";

export type Overlay = Map<string, Content | null>;

/** A copy of a tree that only the executable uses. Every run in it starts from the same state. */
export class ProvingGround {
  /** What the user should know of the copy. */
  notes: string[] = [];
  readonly scratch: Scratch;
  private readonly lock: Lock;

  constructor(
    tree: string,
    checkout: string,
    private readonly options: CopyOptions,
  ) {
    const idle = allScratches(options.machine).filter(({ proves }) => proves === tree);
    for (;;) {
      const scratch = idle.pop() ?? createScratch(options.machine, checkout, newId(), tree);
      const lock = tryLock(recordOf(scratch, "lock"));
      if (!lock) continue;
      this.scratch = scratch;
      this.lock = lock;
      return;
    }
  }

  /** Makes the copy equal to its tree, with these files in place of the tree's own. */
  private reset(overlay: Overlay, prepare?: (copy: string) => void): void {
    const { scratch, options } = this;
    this.notes = refresh(scratch, options, this.lock, new Set(overlay.keys()));
    prepare?.(scratch.path);
    const relocation = relocationOf(scratch, options.machine);
    const relocated = (content: Content | null): Content | null =>
      content && { ...content, data: relocation.bytes(bytesOf(content))?.toString("base64") ?? content.data };
    writeContents(scratch.path, new Map([...overlay].map(([path, content]) => [path, relocated(content)])));
    // The build output that was just copied may be newer than a file that has not changed since the last run.
    const now = new Date();
    for (const path of overlay.keys()) {
      const stat = statIn(scratch.path, path);
      if (stat?.isFile() && stat.mtime < now) utimesSync(join(scratch.path, path), now, now);
    }
  }

  async run(given: string[], folder: string, overlay: Overlay, prepare?: (copy: string) => void): Promise<CheckResult> {
    const { machine, seconds } = this.options;
    this.reset(overlay, prepare);
    const cwd = join(this.scratch.path, folder);
    mkdirSync(cwd, { recursive: true });
    const { command, env } = await commandIn(this.scratch, given, cwd, machine);
    return runCheck(command, { machine, seconds, cwd, env });
  }

  [Symbol.dispose](): void {
    this.lock.release();
  }
}
