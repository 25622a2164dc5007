import type { Catalog } from "../catalog/load";
import { checkPrompts } from "../catalog/prompt";
import type { Agent } from "../catalog/schema";
import { embedded } from "../core/embedded";
import { UserError } from "../core/errors";
import { writeInside } from "../core/inside";
import type { Machine } from "../core/machine";
import { readExactly, readText } from "../core/read";
import { lowestFirst } from "../core/values";
import type { TraceLine } from "../journal/trace";
import { archiveFiles } from "./archive";
import { agentPath } from "./draft";
import { healthOf } from "./health";

const SETTINGS = /^\s*---[ \t]*\r?\n[\s\S]*?\n---[ \t]*\r?\n/;

export function weakest(catalog: Catalog, trace: TraceLine[]): Agent | undefined {
  const judged = healthOf([...catalog.agents.keys()], trace, new Map()).filter(
    ({ state }) => state === "red" || state === "yellow",
  );
  const [worst] = lowestFirst(judged, ({ success }) => success ?? 0);
  return worst && catalog.agents.get(worst.agent);
}

/** The agent's source with new instructions. A built-in agent gets a copy in the repository. */
function revised(root: string, agent: Agent, body: string): { file: string; text: string } {
  const old =
    (agent.custom ? readExactly(agent.file) : readText(embedded("assets", "agents", `${agent.name}.md`))) ?? "";
  const rest = `\n${body}\n`.replaceAll("\n", old.includes("\r\n") ? "\r\n" : "\n");
  return { file: agent.custom ? agent.file : agentPath(root, agent.name), text: SETTINGS.exec(old)?.[0] + rest };
}

/** Revised instructions from a file, checked as an install would. */
export function readInstructions(file: string, shown: string, agent: Agent, catalog: Catalog): string {
  const body = readText(file)?.replaceAll("\r\n", "\n").trim();
  if (!body) throw new UserError(`${shown} is missing or empty.`);
  if (SETTINGS.test(body))
    throw new UserError(`${shown} must hold instructions only. Tuning never changes an agent's settings.`);
  checkPrompts({
    ...catalog,
    agents: new Map(catalog.agents).set(agent.name, { ...agent, body, file: shown }),
  });
  return body;
}

/** Returns the file that it wrote. */
export function giveInstructions(machine: Machine, root: string, agent: Agent, body: string): string {
  const { file, text } = revised(root, agent, body);
  if (agent.custom) archiveFiles(machine, root, agent.name, [file]);
  writeInside(root, file, text);
  return file;
}
