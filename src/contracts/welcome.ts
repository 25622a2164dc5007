import { existsSync } from "node:fs";
import { join } from "node:path";
import { embedded } from "../core/embedded";
import { messageOf } from "../core/errors";
import type { Machine } from "../core/machine";
import { quoteShell } from "../core/quote";
import { readText } from "../core/read";
import { PRODUCT, type Role } from "../core/roles";
import { clip } from "../core/values";
import { linkIn, remoteOf } from "../forge/remote";
import { HOSTS } from "../hosts";
import { briefOf } from "../instruments/brief";
import { briefLines } from "../instruments/brief/text";
import { sourceText } from "../instruments/files";
import { needsBranch } from "../patch/land";
import { lease, leaseOf, type Scratch, scratchNamed } from "../patch/scratch/store";
import { baselineOf, reserveScratch } from "../patch/scratch/work";
import type { RunContext } from "./runs";

// What an agent is given before its first turn, so that it spends none on finding its way.

const INSTRUCTIONS = ["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"];
const MAX_INSTRUCTIONS = 12_000;

export async function briefFor(report: string, checkout: string, machine: Machine): Promise<string | undefined> {
  if (!existsSync(join(checkout, ".git"))) return undefined;
  return ["# Brief (from a search, so it may be wrong)", ...briefLines(await briefOf(checkout, report, machine))].join(
    "\n",
  );
}

/** The host loads its own instruction files. A project that has only another host's is not left out. */
export function instructionsFor({ host }: Pick<RunContext, "host">, checkout: string): string[] {
  const found = INSTRUCTIONS.map((name) => ({ name, text: sourceText(checkout, name).trim() })).find(
    ({ text }) => text,
  );
  if (!found || HOSTS[host].projectInstructions.some((name) => existsSync(join(checkout, name)))) return [];
  return [`# The project's instructions (${found.name})\n${clip(found.text, MAX_INSTRUCTIONS)}`];
}

/** The scratch that a run had before, unless another has it now. */
export function scratchFor(run: string, had: string | undefined, checkout: string, machine: Machine): Scratch {
  const old = had ? scratchNamed(machine, had) : undefined;
  if (!old || (leaseOf(old) ?? run) !== run) return reserveScratch(machine, checkout, run);
  lease(old, run);
  return old;
}

export const scratchText = (scratch: Scratch): string =>
  `Your scratch: ${scratch.path}\nIts ID is ${scratch.id}.${baselineOf(scratch) ? "" : " The first command with --in fills it."}`;

export const noScratchText = (why: string): string => `You have no scratch, so leave no patch. ${why}`;

export const branchText = (checkout: string): string[] =>
  existsSync(join(checkout, ".git")) && needsBranch(checkout)
    ? [`Before you commit, make a branch: \`git switch -c ${PRODUCT}/SLUG\`.`]
    : [];

/** The agent must fetch what such a hand-off points at, and `brief` then gives it a brief on that. */
export const isOnlyLink = (handOff: string): boolean =>
  handOff.length < 400 &&
  (/(^|\s)#\d+\b|\bissue \d+\b/i.test(handOff) || (handOff.match(/https?:\/\/\S+/g) ?? []).some(linkIn));

/** The skill's commands are for github.com. Other forges' cost nothing until the remote is one. */
function forgeText(checkout: string): string[] {
  const remote = remoteOf(checkout);
  if (!remote || remote.origin === "https://github.com") return [];
  if (remote.forge !== "github")
    return [readText(embedded("assets", "partials", `forge-${remote.forge}.md`))?.trim() ?? ""];
  return [
    `This remote is not on github.com, so give every \`gh api\` call \`--hostname ${quoteShell(new URL(remote.origin).host)}\`.`,
  ];
}

export function welcome(
  role: Role,
  run: string,
  had: string | undefined,
  checkout: string,
  context: RunContext,
): { text: string[]; scratch?: string } {
  if (role.access === "publish") return { text: forgeText(checkout) };
  if (role.reports.includes("fix")) return { text: [...instructionsFor(context, checkout), ...branchText(checkout)] };
  if (!role.scratch) return { text: [] };
  const instructions = instructionsFor(context, checkout);
  if (!existsSync(join(checkout, ".git")))
    return { text: [noScratchText("This is no git repository."), ...instructions] };
  try {
    const scratch = scratchFor(run, had, checkout, context.machine);
    return { text: [scratchText(scratch), ...instructions], scratch: scratch.id };
  } catch (error) {
    return { text: [noScratchText(messageOf(error)), ...instructions] };
  }
}
