import { type Fields, textOf } from "../core/values";
import type { Call } from "./call";
import { changesData } from "./code/sql";
import { isMainBranch } from "./programs/push";
import { isOneOf } from "./programs/rules";

const READ_VERBS = `get list read search find fetch query view show describe explain lookup look retrieve inspect
  count check analyze analyse browse download preview compare validate whoami ask grep glob ping
  diagnose scrape crawl extract summarize think sequentialthinking`;
const WRITE_VERBS = `create update delete remove add set put post patch write edit insert upsert replace append
  modify move rename copy push merge fork close reopen assign unassign link unlink attach upload
  send reply submit approve dismiss publish deploy trigger rerun retry cancel start stop restart
  kill mark star unstar transition archive restore revert reset apply drop truncate save manage
  request enable disable invite grant revoke lock unlock vote react sync import install uninstall
  reprioritize unresolve schedule duplicate purge clear rollback scale refund`;
/** Verbs that are nouns as often: `get_workflow_run`, `list_comments`. They decide only when no other verb is there. */
const WEAK_WRITE_VERBS =
  "run execute exec comment commit resolve label tag release queue checkout init complete rebase";
const READ_NOUNS = `info status tree log logs diff history details metadata stats statistics docs documentation
  schema health summary snapshot screenshot me my version definition references diagnostics
  overview messages replies requests blame top`;
const BROWSER_TOOL =
  /^(browser|puppeteer|playwright) |^(navigate|click|hover|fill|wait|take|new page|select page|evaluate script)\b/;

const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);

function onlyReads(words: string[]): boolean | undefined {
  const isWrite = (word: string): boolean =>
    isOneOf(word, WRITE_VERBS) && !(word === "request" && /\b(pull|merge) request/.test(words.join(" ")));
  if (words.some((word, at) => isWrite(word) && isOneOf(words[at - 1], "and or then"))) return false;
  const verb = words.find(
    (word, at) =>
      isOneOf(word, READ_VERBS) || (isWrite(word) && !(word === "merge" && words[at + 1]?.startsWith("request"))),
  );
  if (verb) return isOneOf(verb, READ_VERBS) && words.at(-1) !== "write";
  if (words.join(" ").includes("resolve library")) return true;
  if (words.some((word) => isOneOf(word, WEAK_WRITE_VERBS)) && !isOneOf(words.at(-1), READ_NOUNS)) return false;
  return words.some((word) => isOneOf(word, READ_NOUNS)) || undefined;
}

/** The tool creates an issue or a work item itself, and not a comment, link or label on one. */
function filesIssue(name: string[], action: string[], input: Fields): boolean {
  const subject = name.filter((word) => !isOneOf(word, "write create save file new")).join(" ");
  const creates =
    action.length > 0
      ? /^create( (issue|work item))?$/.test(action.join(" "))
      : name.includes("create") || (name.includes("save") && !input.id);
  return (
    creates &&
    !name.some((word) => isOneOf(word, "update sub comment")) &&
    /(^| )(issue|work ?item|ticket|bug)$/.test(subject)
  );
}

/** An argument that approves, completes or closes a pull request, in any server's spelling. */
const endsReview = (input: Fields): boolean =>
  Object.entries(input).some(([key, value]) =>
    /^(auto_?(complete|merge)|merge_?when\w+|vote)$/i.test(key)
      ? Boolean(value) && value !== "false"
      : /^(event|status|state|state_?event)$/i.test(key) &&
        /^(approved?|completed|abandoned|closed?|merged?)$/i.test(String(value)),
  );

/** Judges an MCP tool by the verb in its name, or in its `method` or `action` argument. An unknown verb counts as a write. */
export function followMcp(call: Call, tool: string, input: Fields): void {
  const name = wordsOf(tool);
  const action = wordsOf(textOf(input.method) ?? textOf(input.action) ?? textOf(input.operation) ?? "");
  const all = [...name, ...action].join(" ");
  const sql = textOf(input.sql) ?? (/\b(query|sql)\b/.test(all) ? textOf(input.query ?? input.statement) : undefined);
  if (sql !== undefined && !name.includes("explain")) {
    if (changesData(sql) || /^\s*mutation\b/.test(sql) || name.includes("write")) call.does("remote");
    return;
  }
  const script = textOf(input.command) ?? textOf(input.cmd);
  if (script && /\b(shell|bash|terminal|command|process|exec)\b/.test(all)) call.shell(script);
  if (BROWSER_TOOL.test(all)) return call.does("run");
  const byName = onlyReads(name);
  const nameIsOpen =
    byName === undefined || isOneOf(name.at(-1), `${WEAK_WRITE_VERBS} request`) || name.includes("manage");
  const byAction = action.length > 0 ? onlyReads(action) : undefined;
  if (byAction === undefined ? byName : byAction && (byName || nameIsOpen)) return;
  if (filesIssue(name, action, input)) return;

  const paths = [input.path, input.file_path, input.relative_path, input.source, input.destination].flatMap(
    (path) => textOf(path) ?? [],
  );
  const isLocal = paths.length > 0 && !Object.keys(input).some((key) => /^(owner|repo|project|bucket|url)/i.test(key));
  if (isLocal) call.write(paths, name.includes("directory") ? "folder" : "file");
  else if (
    /\bmerge\b(?! request)|auto ?complete|\bapprove\b/.test(all) ||
    (/\b(push|file)/.test(all) && isMainBranch(call, textOf(input.branch) ?? "")) ||
    /\bvote\b/.test(all) ||
    endsReview(input)
  )
    call.does("merge");
  else if (/\b(delete|remove|close)\b/.test(all)) call.does("remote");
  else if (
    /\b((pull|merge) request|review|thread|reply|discussion|issue comment|push files|create branch|git push)\b/.test(
      all,
    )
  )
    call.does("pull-request");
  else call.does("remote");
}
