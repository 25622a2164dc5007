import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { codeOf, UserError } from "../../core/errors";
import { gitSettings } from "../../core/git";
import { globMatcher } from "../../core/glob";
import { type Lock, withLock } from "../../core/lock";
import { type Machine, ownTempFolder } from "../../core/machine";
import { isInside, readRecord, realPath, slashed, statOf } from "../../core/read";
import { firstFew, unique } from "../../core/values";
import { removeTree, saveRecord } from "../../core/write";
import { borrowHistory } from "./history";
import { CannotCopy, type Mark, type Mirrored, mirror } from "./mirror";
import { Relocation } from "./relocate";
import { markEmpty, recordOf, type Scratch } from "./store";
import { baselineOf, holdsWork, startAfresh } from "./work";

const DEFAULT_LIMIT = 10 * 2 ** 30;
/** The kernel stamps files from a clock that lags by a tick. */
const CLOCK_LAG_MS = 20;
const PROGRESS_MS = 200;

export interface CopyOptions {
  machine: Machine;
  seconds: number;
  /** Told how a long copy is going, and then told nothing once it has ended. */
  progress?: ((text: string | undefined) => void) | undefined;
}

/** The shell may know the checkout by a path through a link, and tools then write that one down. */
function aliasOf(checkout: string, { env: { PWD } }: Machine): string[] {
  if (!PWD || !isInside(checkout, realPath(PWD))) return [];
  const alias = join(PWD, relative(realPath(PWD), checkout));
  return realPath(alias) === checkout ? [alias] : [];
}

export const relocationOf = (scratch: Scratch, machine: Machine): Relocation =>
  new Relocation(
    unique([scratch.proves ?? scratch.checkout, scratch.checkout, ...aliasOf(scratch.checkout, machine)]),
    scratch.path,
  );

function exclusionsOf({ checkout }: Scratch, machine: Machine): (path: string) => boolean {
  const globs = gitSettings(checkout, "away-team.scratchExclude").map((glob) => glob.replace(/^\.?\/|\/$/g, ""));
  const matches = globs.length > 0 ? globMatcher(globs) : undefined;
  const ownFolder = slashed(checkout, realPath(ownTempFolder(machine)));
  return (path) => path === ownFolder || Boolean(matches?.(path));
}

function ticker({ seconds, progress }: CopyOptions, lock: Lock): (share?: number) => void {
  const started = Date.now();
  let next = started + PROGRESS_MS * 3;
  return (share) => {
    const now = Date.now();
    if (now - started > seconds * 1000) throw new UserError(`The copy was stopped at the time limit of ${seconds} s.`);
    if (now < next) return;
    next = now + PROGRESS_MS;
    lock.beat();
    progress?.(share === undefined ? "Looking at the checkout" : `Copying the checkout: ${Math.floor(share * 100)}%`);
  };
}

function notesOn({ leftOut, linksOut }: Mirrored): string[] {
  const kinds = [...Map.groupBy(leftOut, ({ why }) => why)];
  return [
    ...kinds.map(
      ([why, all]) =>
        `Left out of the copy (${why}): ${firstFew(
          all.map(({ path }) => path),
          5,
        )}.`,
    ),
    ...(linksOut.length > 0
      ? [`These links lead outside the checkout, and a test can write through them: ${firstFew(linksOut, 5)}.`]
      : []),
  ];
}

/** Makes a scratch equal to what it copies, apart from the `held` paths. Returns what the user should know of it. */
export function refresh(scratch: Scratch, options: CopyOptions, lock: Lock, held = new Set<string>()): string[] {
  const { checkout, path, proves: source = checkout } = scratch;
  const markFile = recordOf(scratch, "mark");
  const started = Date.now() - CLOCK_LAG_MS;
  const earlier = readRecord<Pick<Mark, "source">>(markFile);
  const since = earlier && { source: earlier.source, copy: statSync(markFile).ctimeMs };
  markEmpty(scratch);
  for (const folder of [dirname(path), path]) {
    if (statOf(folder)?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder, { recursive: true });
  }
  try {
    const mirrored = mirror({
      source,
      relocation: relocationOf(scratch, options.machine),
      since,
      held,
      isExcluded: exclusionsOf(scratch, options.machine),
      maxBytes: Number(gitSettings(checkout, "away-team.scratchLimit", "int").at(-1) ?? DEFAULT_LIMIT),
      tick: ticker(options, lock),
    });
    for (const prefix of mirrored.repositories) borrowHistory(join(source, prefix), join(path, prefix));
    saveRecord(markFile, { source: started });
    return notesOn(mirrored);
  } catch (error) {
    if (!/^(ENOSPC|EDQUOT)$/.test(codeOf(error) ?? "")) throw error;
    removeTree(path);
    throw new CannotCopy(
      `There is no room for a copy of the checkout in ${ownTempFolder(options.machine)}. Free some, or set TMPDIR.`,
    );
  } finally {
    options.progress?.(undefined);
  }
}

/** Fills a scratch to work in. With `renews`, one that is filled already is brought up to date, unless it holds work. */
export function fill(scratch: Scratch, options: CopyOptions, renews: boolean): Promise<string[]> {
  if (!existsSync(scratch.checkout)) throw new UserError(`The checkout ${scratch.checkout} is gone.`);
  const work = (lock: Lock): string[] => {
    if (baselineOf(scratch) && !renews) return [];
    if (holdsWork(scratch)) return [`Scratch ${scratch.id} holds work that has not landed, so it was left as it is.`];
    const notes = refresh(scratch, options, lock);
    startAfresh(scratch);
    return notes;
  };
  return withLock(recordOf(scratch, "lock"), work, options.seconds * 1000);
}
