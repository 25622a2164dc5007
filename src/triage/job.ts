import { basename } from "node:path";
import type { Ending } from "../api/events";
import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { ownTempFolder } from "../core/machine";
import { escapeRegExp } from "../core/quote";
import { redact } from "../core/redact";
import { clip, type Fields, fieldsOf, shortHash, textOf } from "../core/values";
import { listReports, withProof } from "../journal/reports";
import { converse, type Message } from "../run/converse";
import { isAccountError } from "../run/failure";
import { prepareRun, type Ready } from "../run/prepare";
import type { Worked } from "./fix";
import { fixIssue, isFixRoute } from "./fix";
import type { GitHub } from "./github";
import type { Ledger } from "./ledger";
import { type Issue, type Routing, requestFor } from "./route";
import { openWorktree } from "./worktree";

const COPILOT_LOGIN = "copilot-swe-agent[bot]";
/** GitHub takes 65,536 characters. */
const MAX_COMMENT_LENGTH = 60_000;
/** The crew reads a stranger's text, so it is not handed the token that posts. */
const WITHHELD = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

export interface Job {
  issue: Issue;
  routing: Routing;
}

export interface Desk {
  github: GitHub;
  ledger: Ledger;
}

export type RunSettings = Pick<Message, "model" | "seconds" | "signal" | "cap"> & {
  /** The folder in which each proven patch is kept as a file. */
  patches: string | undefined;
};

/** An issue is done once for each route, so a new label can ask for more. */
export const keyOf = ({ issue, routing }: Job): string =>
  `${issue.number}-${routing.kind === "run" ? shortHash(routing.agents.join()) : routing.kind}`;

const markerOf = (job: Job): string => `<!-- away-team triage ${keyOf(job)} -->`;

const isStranger = ({ user, author_association: role }: Fields): boolean =>
  fieldsOf(user).type !== "Bot" && /^(NONE|FIRST_TIME|CONTRIBUTOR|MANNEQUIN)/.test(textOf(role) ?? "");

/** Whether another machine, or this one before a crash, has posted the report. */
export async function isPosted(job: Job, { github }: Desk): Promise<boolean> {
  const comments = await github.list(`issues/${job.issue.number}/comments`);
  return comments.some((comment) => textOf(comment.body)?.trimEnd().endsWith(markerOf(job)) && !isStranger(comment));
}

export async function post(job: Job, comment: string, { github, ledger }: Desk): Promise<void> {
  await github.post(`issues/${job.issue.number}/comments`, { body: comment });
  ledger.write(keyOf(job), { state: "done" });
}

export async function handToCopilot(job: Job, { github, ledger }: Desk): Promise<void> {
  const reply = await github.post(`issues/${job.issue.number}/assignees`, { assignees: [COPILOT_LOGIN] });
  // GitHub drops an assignee that it cannot assign, and still answers 201.
  const isAssigned = /copilot/i.test(JSON.stringify(reply.assignees ?? ""));
  const why =
    "GitHub did not assign Copilot. That takes a user's token, and the cloud agent enabled in this repository.";
  ledger.write(keyOf(job), isAssigned ? { state: "done" } : { state: "failed", why });
  if (!isAssigned) throw new UserError(why);
}

/** Text that is fit for the public: no secret, no local path, and no name that would notify someone. */
function published(text: string, machine: Machine, root: string): string {
  const { home } = machine;
  const tops = [
    `${escapeRegExp(root)}(?:/\\.away-team/worktrees/[\\w-]+)?`,
    `${escapeRegExp(ownTempFolder(machine))}/\\w+/\\w+(?:/copy)?/${escapeRegExp(basename(root))}`,
  ];
  const local = new RegExp(`(?:file://)?(?:${tops.join("|")})(/|(?![\\w-]))`, "g");
  return redact(text)
    .replace(local, (_path, slash) => (slash ? "" : "."))
    .replaceAll(home, "~")
    .replace(/^```[\s\S]*?^```|`[^`\n]+`|(?<!\w)@(?=\w)/gm, (match) => (match === "@" ? "@\u200b" : match));
}

function reportOf(ending: Ending, machine: Machine, root: string): string {
  const reports = listReports(machine, root).filter(({ session }) => session === ending.conversation);
  if (reports.length === 0) return ending.answer;
  return [
    ...reports.reverse().map(withProof),
    ...(ending.question ? [`The crew stopped at a gate: ${ending.question}`] : []),
  ].join("\n\n");
}

/** Runs the crew's lead on one issue, in a worktree of its own. */
async function leadIssue(
  issue: Issue,
  { agents, limit }: Routing & { kind: "run" },
  base: Ready,
  settings: RunSettings,
): Promise<Worked> {
  const { root } = base.place;
  const worktree = openWorktree(root, issue.number);
  const machine = { ...base.place.machine, cwd: worktree.folder };
  const leftovers: string[] = [];
  try {
    const ready = await prepareRun(machine, base.crew, base.host.id);
    const ending = await converse(
      ready,
      { ...settings, text: requestFor(issue, agents), limit, usesMcp: false },
      () => {},
    );
    return { ending, report: reportOf(ending, machine, root), leftovers };
  } finally {
    leftovers.push(...worktree.close());
  }
}

/** Works on one issue, and returns the comment to post. */
export async function work(
  job: Job & { routing: { kind: "run" } },
  base: Ready,
  settings: RunSettings,
  { ledger }: Desk,
): Promise<string> {
  const { issue, routing } = job;
  const env = Object.fromEntries(Object.entries(base.place.machine.env).filter(([name]) => !WITHHELD.includes(name)));
  const ready = { ...base, place: { ...base.place, machine: { ...base.place.machine, env } } };
  ledger.write(keyOf(job), { state: "started" });
  const {
    ending,
    report: said,
    leftovers,
  } = await (isFixRoute(routing.agents)
    ? fixIssue(issue, ready, settings)
    : leadIssue(issue, routing, ready, settings));
  if (ending.error) {
    const why = [ending.error, ...leftovers].join(" ");
    ledger.write(keyOf(job), isAccountError(why) ? { state: "new" } : { state: "failed", why });
    throw new UserError(why);
  }
  const report = clip(published(said, base.place.machine, base.place.root), MAX_COMMENT_LENGTH);
  const comment = [
    report,
    ...leftovers.map((note) => published(note, base.place.machine, base.place.root)),
    `_Written by a model, through away-team._\n${markerOf(job)}`,
  ].join("\n\n");
  ledger.write(keyOf(job), { state: "answered", comment });
  return comment;
}
