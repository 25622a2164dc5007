import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Interrupted } from "../core/errors";
import { acquireLock, type Lock } from "../core/lock";
import type { Machine } from "../core/machine";
import { commandText, quoteShell } from "../core/quote";
import { shortHash } from "../core/values";
import { runCheck } from "../instruments/check";
import { namesInReports } from "../instruments/check/names";
import type { CheckResult } from "../instruments/check/result";
import { readerAt } from "../patch/baseline";
import { type Content, type Contents, type Reader, readContent } from "../patch/content";
import { withoutDatabaseFiles, withoutDatabaseVariables } from "../scratch/database";
import { commandIn } from "../scratch/environment";
import { type CopyOptions, overlayAt, refresh } from "../scratch/fill";
import { createScratch, recordOf, type Scratch } from "../scratch/records";

const WAIT_MS = 30 * 60_000;
const JVM_REPORTS = "**/{surefire-reports,test-results/*}/TEST-*.xml";

/** What lies under a patch. The checkout's ignored files are there in either case. */
export interface Foundation {
  /** With none, it is the working files as they are. */
  commit: string | undefined;
  /** For tests that the user runs on their own checkout, and so on their own database. */
  keepsDatabase?: boolean;
}

export interface RunOptions {
  /** From the top of the copy. */
  folder?: string;
  seconds?: number | undefined;
  env?: Record<string, string>;
  /** These are treated as the user's own are: moved to the copy, and hidden if they name a database. */
  variables?: Record<string, string> | undefined;
}

/** Go names the tests that pass only when it is asked to. */
function namingPasses(command: string[]): string[] {
  if (command[0] === "go" && command[1] === "test") return command.toSpliced(2, 0, "-v");
  return command.map((word) => word.replace(/(^|&& )go test /, "$&-v "));
}

/**
 * The one copy of a checkout in which patches are proven and committed. No agent works in it. It has one user at a time, as
 * tests share ports and databases.
 */
export class ProvingCopy {
  /** What the user should know of the copy. */
  notes: string[] = [];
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
    return new ProvingCopy(scratch, await acquireLock(recordOf(scratch, "lock"), WAIT_MS), options);
  }

  get path(): string {
    return this.scratch.path;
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
    const notes = refresh(this.scratch, this.options, this.lock, { overlay, commit, replaced, linksIgnored });
    if (!replaced) this.notes = notes;
    this.replaced = linksIgnored ? undefined : [...overlay.keys()];
  }

  private jvmReports(command: string[], since: number): string[] {
    if (!/\b(mvnw?|gradlew?)\b/.test(command.join(" "))) return [];
    const files = [...new Bun.Glob(JVM_REPORTS).scanSync({ cwd: this.path, absolute: true })];
    return files.filter((file) => statSync(file).mtimeMs >= since);
  }

  /** Runs a command on the copy as it stands. */
  async run(given: string[], { folder = "", seconds, env: extra, variables }: RunOptions = {}): Promise<CheckResult> {
    const machine = this.machine(variables);
    const { signal } = this.options;
    const cwd = join(this.path, folder);
    mkdirSync(cwd, { recursive: true });
    const { command, env } = await commandIn(this.scratch, namingPasses(given), cwd, machine);
    const report = join(this.scratch.records, "pytest.xml");
    rmSync(report, { force: true });
    const pytestFlags = [env.PYTEST_ADDOPTS, extra?.PYTEST_ADDOPTS, quoteShell(`--junitxml=${report}`)];
    const started = Date.now();
    this.progress(`Running ${commandText(given)}`);
    const result = await runCheck(command, {
      machine,
      cwd,
      signal,
      seconds: seconds ?? this.options.seconds,
      env: { ...env, ...extra, PYTEST_ADDOPTS: pytestFlags.filter(Boolean).join(" ") },
    });
    this.progress(undefined);
    if (result.result === "interrupted") throw new Interrupted();
    const reports = existsSync(report) ? [report] : this.jvmReports(command, started);
    return { ...result, names: namesInReports(reports) ?? result.names };
  }

  [Symbol.dispose](): void {
    this.lock.release();
  }
}
