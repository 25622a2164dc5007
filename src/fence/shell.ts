import { existsSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { UserError } from "../core/errors";
import { quoteShell } from "../core/quote";
import type { Parsed } from "../core/record";
import { readRecord } from "../core/record";
import { shortHash } from "../core/values";
import { fenceScript } from "./launch";
import type { Area } from "./walls";
import { wallsSchema } from "./walls";

// How an agent's shell is fenced. The pipeline writes the walls that all its agents share, and the hook adds each one's own.

export const shellFenceSchema = v.object({ program: v.string(), walls: wallsSchema });

export type ShellFence = Parsed<typeof shellFenceSchema>;

/** One word, as `quoteShell` writes it. */
const ONE_WORD = /^([\w@%+=:,./-]+|'[^']*'("'"'[^']*')*)$/;

/** A shell line that runs `prelude` and `command` behind the walls in `file`, with these areas as well. */
export function fencedLine(command: string, prelude: string, file: string, own: Area[]): string {
  const fence = readRecord(file, shellFenceSchema);
  if (!fence) throw new UserError("the run that started this agent has ended");
  const text = fenceScript(fence.program, {
    ...fence.walls,
    areas: [...own, ...fence.walls.areas.filter(({ path }) => !own.some((each) => each.path === path))],
  });
  const script = join(dirname(file), `fence-${shortHash(text)}.sh`);
  // Several hook lines may write it at once.
  if (!existsSync(script)) {
    writeFileSync(`${script}.${process.pid}`, text);
    renameSync(`${script}.${process.pid}`, script);
  }
  const start = `sh ${quoteShell(script)} bash -c `;
  // Copilot hands one hook line's result to the next.
  const isFenced = command.startsWith(start) && ONE_WORD.test(command.slice(start.length));
  return isFenced ? command : start + quoteShell(prelude + command);
}
