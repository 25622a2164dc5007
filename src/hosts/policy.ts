import { Interrupted } from "../core/errors";
import { lineSplitter } from "../core/lines";
import type { Machine } from "../core/machine";
import { runStreaming } from "../core/process";
import { type Fields, listOf, parseLine } from "../core/values";
import { guardOff, type Installation, type Obstacle } from "./inspection";

/** What an administrator has set for a host. It may come from files, a registry, a device profile or a server. */
export interface Policy {
  /** The policy in force, as the host itself reports it. Undefined if it does not answer. */
  ask(place: Installation): Promise<Fields | undefined>;
  /** The usual files. They say where a setting comes from, and stand in for a host that does not answer. */
  files(machine: Machine): string[];
  open(file: string): Fields;
  /** The setting in a policy that switches our hooks or agents off. */
  blocker(policy: Fields): string | undefined;
}

const SECONDS = 20;

/** Sends requests to a host's server, and returns its lines of reply. Input stays open until they are complete. */
export async function repliesOf(
  argv: string[],
  input: string,
  { machine, root }: Installation,
  isComplete: (replies: Fields[]) => boolean = () => true,
): Promise<Fields[]> {
  const replies: Fields[] = [];
  const { promise: inputEnds, resolve } = Promise.withResolvers<void>();
  const take = lineSplitter((line) => {
    replies.push(parseLine(line) ?? {});
    if (isComplete(replies)) resolve();
  });
  if (isComplete(replies)) resolve();
  const launch = { machine, cwd: root, seconds: SECONDS, input, inputEnds };
  const { ending } = await runStreaming(argv, launch, (chunk, stream) => stream === "stdout" && take(chunk));
  // The signal was meant for us, and must not pass for a host that gave no answer.
  if (ending === "interrupted") throw new Interrupted();
  take(Buffer.from("\n"));
  return replies;
}

export const jsonLines = (...messages: Fields[]): string =>
  messages.map((each) => `${JSON.stringify(each)}\n`).join("");

/** Claude Code and Copilot share these settings. */
export function managedBlocker(policy: Fields): string | undefined {
  const strict = policy.strictPluginOnlyCustomization;
  if (strict === true || listOf(strict).some((kind) => kind === "hooks" || kind === "agents"))
    return "strictPluginOnlyCustomization";
  return ["allowManagedHooksOnly", "disableAllHooks"].find((key) => policy[key] === true);
}

export async function policyObstacles(policy: Policy, place: Installation): Promise<Obstacle[]> {
  const { blocker, open } = policy;
  const files = policy.files(place.machine);
  const inForce = (await policy.ask(place)) ?? Object.assign({}, ...files.map(open).reverse());
  if (!blocker(inForce)) return [];
  const file = files.find((each) => blocker(open(each)));
  const setter = file ?? "your organisation's policy";
  const problem = `${setter} sets ${blocker(file ? open(file) : inForce)}, which switches the crew's hooks off`;
  return [guardOff(problem, "Ask whoever manages this machine to lift that, or use another host.")];
}
