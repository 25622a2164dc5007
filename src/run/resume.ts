import { statSync } from "node:fs";
import { join } from "node:path";
import { UsageError, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { listFolder, projectRoot, readRecord } from "../core/read";
import { Conversation, conversationsFolder } from "../journal/conversation";
import type { Launch } from "../journal/events";
import { readJournal } from "../journal/file";
import { fold } from "../journal/state";

/** What was chosen when a conversation began here. The first release kept that in a file of its own. */
function storedLaunch(conversation: Conversation): Partial<Launch> | undefined {
  return fold(readJournal(conversation)).launch ?? readRecord<Launch>(join(conversation.folder, "run"));
}

const writtenAt = ({ journal }: Conversation): number => statSync(journal, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The conversation that an id or its start names. With none, it is the last that this command began in this checkout. */
export function conversationToResume(
  machine: Machine,
  given: string | undefined,
  command: Launch["command"],
): Partial<Launch> & { id: string } {
  if (given !== undefined && !/^\w[\w-]*$/.test(given)) throw new UsageError(`${given} is not a conversation's id.`);
  const root = projectRoot(machine.cwd);
  const names = listFolder(conversationsFolder(machine));
  const matching = given && names.includes(given) ? [given] : names.filter((name) => name.startsWith(given ?? ""));
  const launches = matching
    .map((name) => new Conversation(machine, name))
    .sort((a, b) => writtenAt(b) - writtenAt(a))
    .map((conversation) => ({ ...storedLaunch(conversation), id: conversation.id }));
  const own = launches.filter((launch) => launch.root === root && (launch.command ?? "run") === command);
  if (given && own.length > 1)
    throw new UserError(`${given} is the start of several ids: ${own.map(({ id }) => id).join(", ")}.`);
  const launch = own[0] ?? (given ? launches[0] : undefined);
  if (launch?.root && launch.root !== root)
    throw new UserError(`That conversation is about ${launch.root}. Resume it there.`);
  if (launch?.command === "fix" && command === "run")
    throw new UserError(`\`fix\` began that conversation. Go on with \`away-team fix --resume ${launch.id}\`.`);
  // A host may have begun it, and `run` can go on with that too.
  if (given && command === "run") return launch ?? { id: given };
  if (launch?.command !== command)
    throw new UserError(`\`${command}\` began no conversation ${given ? `${given} ` : ""}here.`);
  return launch;
}
