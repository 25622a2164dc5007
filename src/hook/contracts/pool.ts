import type { Denial } from "../../access";
import type { Role } from "../../core/roles";
import type { Context } from "../context";
import { runsOf } from "./runs";

/** A call that was let through but never started, such as one that the user refused, gives up its seat after this long. */
const STARTING_MS = 30_000;
/** So does a run whose end the hook never saw. */
const RUNNING_MS = 15 * 60_000;

/** Holds a crew to its `parallel` limit. Calls sent together are told apart by their order in one append-only file. */
export function takeSeat({ pool }: Role, { session, source }: Context): Denial | undefined {
  if (!pool) return undefined;
  const file = `seats.${pool.name}.${source}`;
  const now = Date.now();
  const ticket = `${now} ${process.pid}`;
  session.append(file, ticket);
  const lines = session.lines(file);
  const ahead = lines
    .slice(0, Math.max(0, lines.indexOf(ticket)))
    .filter((line) => now - Number.parseInt(line, 10) < STARTING_MS && !lines.includes(`void ${line}`));
  const runs = runsOf(session).filter((run) => run.pool === pool.name);
  const starting = Math.max(0, ahead.length - runs.filter((run) => now - run.time < STARTING_MS).length);
  const running = runs.filter((run) => run.isOpen && now - run.time < RUNNING_MS).length;
  if (starting + running < pool.size) return undefined;
  session.append(file, `void ${ticket}`);
  return {
    what: `${pool.size} ${pool.name} are already running`,
    why: "that is their limit",
    instead: "Wait for one to report, then call this one.",
  };
}
