import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { acquireLock, type Lock } from "../core/lock";
import type { Machine } from "../core/machine";
import { shortHash } from "../core/values";
import { removeTree } from "../core/write";
import { readerAt } from "../patch/baseline";
import { type Content, type Contents, type Reader, readContent } from "../patch/content";
import { withoutDatabaseFiles, withoutDatabaseVariables } from "../scratch/database";
import { commandIn } from "../scratch/environment";
import { type CopyOptions, overlayAt, refresh } from "../scratch/fill";
import { createScratch, recordOf, type Scratch } from "../scratch/records";
import type { Place, RunOptions } from "./execute";

const WAIT_MS = 30 * 60_000;

/** What lies under a patch. The checkout's ignored files are there in either case. */
export interface Foundation {
  /** With none, it is the working files as they are. */
  commit: string | undefined;
  /** For tests that the user runs on their own checkout, and so on their own database. */
  keepsDatabase?: boolean;
}

/**
 * The one copy of a checkout in which patches are proven and committed. No agent works in it. It has one user at a time, as
 * tests share ports and databases.
 */
export class ProvingCopy implements Place {
  /** What the user should know of the copy. */
  notes: string[] = [];
  /** Changes when any file that lies under the patch does, an ignored one too. */
  stamp = "";
  private foundation: Foundation = { commit: undefined };
  private committed: Reader = () => null;
  private withheld: Contents = new Map();
  private replaced: string[] | undefined;

  private constructor(
    private readonly scratch: Scratch,
    private readonly lock: Lock,
    private readonly options: CopyOptions,
  ) {}

  static async open(checkout: string, options: CopyOptions): Promise<ProvingCopy> {
    const scratch = createScratch(options.machine, checkout, `prove-${shortHash(checkout)}`, checkout);
    const copy = new ProvingCopy(scratch, await acquireLock(recordOf(scratch, "lock"), WAIT_MS), options);
    // The last proof's logs have had their reader.
    removeTree(copy.runs);
    mkdirSync(copy.runs);
    return copy;
  }

  get path(): string {
    return this.scratch.path;
  }

  get runs(): string {
    return join(this.scratch.records, "runs");
  }

  get checkout(): string {
    return this.scratch.checkout;
  }

  progress(text: string | undefined): void {
    this.options.progress?.(text);
  }

  machine(variables?: RunOptions["variables"]): Machine {
    const machine = { ...this.options.machine, env: { ...this.options.machine.env, ...variables } };
    return this.foundation.keepsDatabase ? machine : withoutDatabaseVariables(machine, this.checkout);
  }

  /** Chooses what each later `reset` starts from. */
  standOn(foundation: Foundation): void {
    const known = new Map<string, Content | null>();
    const read = readerAt(this.checkout, foundation.commit ?? "");
    this.committed = (path) => known.getOrInsertComputed(path, read);
    this.withheld = foundation.keepsDatabase ? new Map() : withoutDatabaseFiles(this.checkout);
    this.foundation = foundation;
    this.replaced = undefined;
  }

  /** It is worked out anew each time, as the user may be typing. */
  private underlay(): Contents {
    const { commit } = this.foundation;
    return new Map([...(commit ? overlayAt(this.checkout, commit, this.committed) : []), ...this.withheld]);
  }

  /** Reads the foundation's files. */
  reader(): Reader {
    const underlay = this.underlay();
    return (path) => (underlay.has(path) ? (underlay.get(path) ?? null) : readContent(this.checkout, path));
  }

  /** Makes the copy equal to its foundation, with these files on top. Nothing of an earlier run is left. */
  reset(files: Contents, { linksIgnored = false } = {}): void {
    const overlay = new Map([...this.underlay(), ...files]);
    const { replaced } = this;
    const { commit } = this.foundation;
    this.replaced = undefined;
    const { notes, stamp } = refresh(this.scratch, this.options, this.lock, {
      overlay,
      commit,
      replaced,
      linksIgnored,
    });
    if (!replaced) Object.assign(this, { notes, stamp });
    this.replaced = linksIgnored ? undefined : [...overlay.keys()];
  }

  async launchOf(given: string[], cwd: string, variables?: RunOptions["variables"]): ReturnType<Place["launchOf"]> {
    const machine = this.machine(variables);
    mkdirSync(cwd, { recursive: true });
    const { command: argv, env } = await commandIn(this.scratch, given, cwd, machine);
    return { argv, env, machine, seconds: this.options.seconds, signal: this.options.signal };
  }

  [Symbol.dispose](): void {
    this.lock.release();
  }
}
