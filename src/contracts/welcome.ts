import { existsSync } from "node:fs";
import { join } from "node:path";
import { needsBranch } from "../core/branches";
import { embedded } from "../core/embedded";
import { messageOf } from "../core/errors";
import { sourceText } from "../core/files";
import type { HostId } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { quoteShell } from "../core/quote";
import { isCheckout, readText } from "../core/read";
import { redact } from "../core/redact";
import { PRODUCT, type Role } from "../core/roles";
import { clip } from "../core/values";
import { linkIn } from "../forge/links";
import { remoteOf } from "../forge/remote";
import { HOSTS } from "../hosts";
import { REGISTRY } from "../hosts/registry";
import { briefOf } from "../instruments/brief";
import { briefLines } from "../instruments/brief/text";
import type { State } from "../journal/state";
import { diffstatLines, unifiedDiff } from "../patch/diffstat";
import { databaseAnswer, namesAnyDatabase } from "../scratch/database";
import type { Scratch } from "../scratch/records";
import { baselineOf } from "../scratch/work";
import { proofLines } from "../store/proof-text";
import { proofsOf } from "../store/proofs";
import { waitingProofs } from "../waiting";
import { assignScratch } from "../waiting/assign";
import { reportsOf } from "./references";
import type { RunContext } from "./runs";

// What an agent is given before its first turn, so that it spends none on finding its way.

const INSTRUCTIONS = ["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"];
const MAX_DIFF = 12_000;
const MAX_INSTRUCTIONS = 12_000;

/** `tree` is searched. `checkout` is what that is a copy of, if it is one. */
export async function briefFor(
  report: string,
  tree: string,
  machine: Machine,
  checkout = tree,
): Promise<string | undefined> {
  if (!isCheckout(tree)) return undefined;
  const lines = briefLines(await briefOf(tree, report, machine, checkout));
  return ["# Brief (from a search, so it may be wrong)", ...lines].join("\n");
}

/** The host loads its own instruction files. A project that has only another host's is not left out. */
export function instructionsFor({ host }: Pick<RunContext, "host">, checkout: string): string[] {
  const found = INSTRUCTIONS.map((name) => ({ name, text: sourceText(checkout, name).trim() })).find(
    ({ text }) => text,
  );
  if (!found || HOSTS[host].projectInstructions.some((name) => existsSync(join(checkout, name)))) return [];
  return [`# The project's instructions (${found.name})\n${clip(found.text, MAX_INSTRUCTIONS)}`];
}

/** Under `fix` the instruments know the scratch, and so does the shell on a host whose calls the hook can rewrite. */
export function ownScratchText({ path }: Scratch, host: HostId): string {
  if (REGISTRY[host].wire().rewrites)
    return "Your scratch is where your shell starts, so use relative paths and no cd. `away-team` is on PATH. Read and search with the shell, whatever its description says of other tools.";
  return `Your scratch: ${path}\n\`away-team\` is on PATH, and works there with no --in. Run your other commands there too.`;
}

function scratchText(scratch: Scratch): string {
  const fills = baselineOf(scratch) ? "" : " The first such command fills it.";
  return `Your scratch: ${scratch.path}\nGive each \`away-team\` command \`--in ${scratch.id}\`.${fills}`;
}

export const noScratchText = (why: string, mayEdit = false): string =>
  mayEdit
    ? `You have no scratch. ${why} Edit the checkout, run your test with \`check\` before the fix and after it, and do not commit.`
    : `You have no scratch, so leave no patch. ${why}`;

const branchText = (checkout: string): string[] =>
  isCheckout(checkout) && needsBranch(checkout)
    ? [`Before you commit, make a branch: \`git switch -c ${PRODUCT}/SLUG\`.`]
    : [];

/** Tells the guard that the checkout's own settings name a database which tests may not use. */
export function markDatabase({ conversation, machine }: RunContext, checkout: string): void {
  if (databaseAnswer(checkout) !== "use" && namesAnyDatabase(checkout, machine))
    conversation.setMark("database", "hidden");
}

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

/** A scratch of the run's own. Agents that may edit share their conversation's, so that their work lands as one patch. */
function scratchForRun(role: Role, run: string, state: State, checkout: string, context: RunContext): Scratch {
  const { machine, conversation } = context;
  const shares = role.access === "edit";
  const earlier = [...state.runs.values()].filter((each) =>
    shares ? !each.reports.includes("diagnosis") : each.run === run,
  );
  const left = earlier.flatMap(({ end }) => end?.report?.proof?.id ?? []);
  const restores =
    left.length > 0 ? waitingProofs(machine, checkout).find(({ id }) => left.includes(id))?.id : undefined;
  const isBug =
    role.reports.includes("diagnosis") || (role.reports.includes("fix") && reportsOf(state, ["diagnosis"]).length > 0);
  const purpose = { holder: shares ? conversation.scratchHolder : run, isChange: shares && !isBug, restores };
  return assignScratch(machine, checkout, purpose, earlier.findLast(({ scratch }) => scratch)?.scratch);
}

/** The patch is in a scratch and not yet in any commit, so whoever judges it is shown it. */
function deliveredText({ runs }: State, checkout: string, machine: Machine): string[] {
  const ids = [...runs.values()].flatMap(({ end }) => end?.report?.proof?.id ?? []);
  const proof = ids.length > 0 ? proofsOf(machine, checkout).find(({ id }) => ids.includes(id)) : undefined;
  if (!proof) return [];
  const diff = redact(unifiedDiff(proof.patch), true);
  const changes = diff.length <= MAX_DIFF ? [diff] : [...diffstatLines(proof.patch), "The diff is too long to show."];
  return [["# What was delivered", ...changes, ...proofLines(proof)].join("\n")];
}

export function welcome(
  role: Role,
  run: string,
  state: State,
  checkout: string,
  context: RunContext,
): { text: string[]; scratch?: string } {
  if (role.access === "publish") return { text: forgeText(checkout) };
  if (role.reports.includes("intent")) return { text: deliveredText(state, checkout, context.machine) };
  const commits = role.reports.includes("fix") || role.reports.includes("build");
  if (!role.scratch) return { text: commits ? [...instructionsFor(context, checkout), ...branchText(checkout)] : [] };
  const mayEdit = role.access === "edit";
  const instructions = instructionsFor(context, checkout);
  if (!isCheckout(checkout)) return { text: [noScratchText("This is no git repository.", mayEdit), ...instructions] };
  try {
    const scratch = scratchForRun(role, run, state, checkout, context);
    markDatabase(context, checkout);
    return { text: [scratchText(scratch), ...instructions], scratch: scratch.id };
  } catch (error) {
    return { text: [noScratchText(messageOf(error), mayEdit), ...instructions] };
  }
}
