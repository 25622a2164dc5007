import { join } from "node:path";
import * as v from "valibot";
import { UsageError, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { projectRoot } from "../core/read";
import { readRecord } from "../core/record";
import { Conversation } from "../journal/conversation";
import type { AgentLaunch } from "../journal/events";
import { launchSchema } from "../journal/events";
import { readJournal } from "../journal/file";
import { namedBy, shortIdOf } from "../journal/ids";
import { fold } from "../journal/state";

/** To resume is to answer, also where the host was stopped before it ended its turn. */
export const RESUMING = [{ type: "turn-end" }, { type: "user-turn" }] as const;

export type Resumed = Partial<AgentLaunch> & { id: string };

/** What was chosen when a conversation began here. The first release kept that in a file of its own. */
function storedLaunch(conversation: Conversation): Partial<AgentLaunch> | undefined {
  return (
    fold(readJournal(conversation)).launch ?? readRecord(join(conversation.folder, "run"), v.partial(launchSchema))
  );
}

/** The conversation that an id or its start names. With none, it is the last that this command began in this checkout. */
export function conversationToResume(
  machine: Machine,
  given: string | undefined,
  command: AgentLaunch["command"],
): Resumed {
  if (given !== undefined && !/^\w[\w-]*$/.test(given)) throw new UsageError(`${given} is not a conversation's id.`);
  const root = projectRoot(machine.cwd);
  const isNamed = namedBy(given ?? "", machine, root);
  const starting = Conversation.all(machine).filter(({ id }) => isNamed(id));
  const exact = starting.filter(({ id }) => id === given);
  const launches = (exact.length > 0 ? exact : starting).map((each) => ({ ...storedLaunch(each), id: each.id }));
  const own = launches.filter((launch) => launch.root === root && (launch.command ?? "run") === command);
  if (given && own.length > 1)
    throw new UserError(`${given} fits several ids: ${own.map(({ id }) => shortIdOf(id)).join(", ")}.`);
  const launch = own[0] ?? (given ? launches[0] : undefined);
  if (launch?.root && launch.root !== root)
    throw new UserError(`That conversation is about ${launch.root}. Resume it there.`);
  if (launch?.command === "fix" && command === "run")
    throw new UserError(
      `\`fix\` began that conversation. Go on with \`away-team fix --resume ${shortIdOf(launch.id)}\`.`,
    );
  // A host may have begun it, and `run` can go on with that too.
  if (given && command === "run") return launch ?? { id: given };
  if (launch?.command !== command)
    throw new UserError(`\`${command}\` began no conversation ${given ? `${given} ` : ""}here.`);
  return launch;
}
