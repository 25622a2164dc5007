import { resolve } from "node:path";
import { agentNamed, type Catalog, projectCatalog } from "../../catalog/load";
import { checkPrompts } from "../../catalog/prompt";
import type { Agent } from "../../catalog/schema";
import { embedded } from "../../core/embedded";
import { UsageError, UserError } from "../../core/errors";
import { projectRoot, readExactly, readText } from "../../core/read";
import { readTrace, type TraceLine } from "../../records/trace";
import { archiveFiles } from "../../team/archive";
import { agentPath } from "../../team/draft";
import { writeInside } from "../../team/files";
import { evidenceOf, healthOf, LEAST_RUNS } from "../../team/health";
import { command, DRY_RUN, JSON_FLAG, YES } from "../command";
import { diffText } from "../diff";
import { confirm, print, printJson, shortPath, wrapped } from "../terminal";

const SETTINGS = /^\s*---[ \t]*\r?\n[\s\S]*?\n---[ \t]*\r?\n/;
const TITLES = { failures: "Failures", denials: "Denials", stops: "Blocked or refused, which is no failure" };

function weakest(catalog: Catalog, trace: TraceLine[]): Agent | undefined {
  const judged = healthOf([...catalog.agents.keys()], trace, new Map()).filter(
    ({ state }) => state === "red" || state === "yellow",
  );
  return catalog.agents.get(judged.sort((a, b) => (a.success ?? 0) - (b.success ?? 0))[0]?.agent ?? "");
}

function showEvidence(agent: Agent, trace: TraceLine[], asJson: boolean): void {
  const [health] = healthOf([agent.name], trace, new Map());
  const evidence = evidenceOf(trace.filter((line) => line.agent === agent.name));
  if (asJson) return printJson({ ...health, evidence, instructions: agent.body });
  print(`${agent.name}: ${health?.state}, in ${health?.runs} runs, with ${health?.retries} reports sent back.`);
  for (const [key, items] of Object.entries(evidence))
    if (items.length > 0)
      print("", `${TITLES[key as keyof typeof TITLES]}:`, ...items.map(({ text, count }) => `- ${count} × ${text}`));
  print("", "Instructions:", agent.body);
}

/** The agent's source with new instructions. A built-in agent gets a copy in the repository. */
function revised(root: string, agent: Agent, body: string): { file: string; text: string } {
  const old =
    (agent.custom ? readExactly(agent.file) : readText(embedded("assets", "agents", `${agent.name}.md`))) ?? "";
  const rest = `\n${body}\n`.replaceAll("\n", old.includes("\r\n") ? "\r\n" : "\n");
  return { file: agent.custom ? agent.file : agentPath(root, agent.name), text: SETTINGS.exec(old)?.[0] + rest };
}

export const tune = command({
  summary: "Gather the evidence on a weak agent, or apply revised instructions",
  operands: "[AGENT]",
  flags: {
    apply: { type: "string", hint: "FILE", description: "Replace its instructions with this text, after a diff" },
    ...YES,
    ...DRY_RUN,
    ...JSON_FLAG,
  },
  examples: ["away-team crew tune", "away-team crew tune basher --apply revised.md"],
  async run({ flags, operands: [given], machine }) {
    const root = projectRoot(machine.cwd);
    const [catalog, trace] = [projectCatalog(root), readTrace(machine, root)];
    if (flags.apply && (!given || flags.json))
      throw new UsageError("--apply needs the agent's name, and cannot go with --json.");
    const agent = given ? agentNamed([...catalog.agents.values()], given) : weakest(catalog, trace);
    if (!agent)
      return flags.json ? printJson({ agent: null }) : print(`No agent with ${LEAST_RUNS} or more runs is weak.`);
    if (!flags.apply) return showEvidence(agent, trace, flags.json);

    const body = readText(resolve(machine.cwd, flags.apply))?.replaceAll("\r\n", "\n").trim();
    if (!body) throw new UserError(`${flags.apply} is missing or empty.`);
    if (SETTINGS.test(body))
      throw new UserError(`${flags.apply} must hold instructions only. Tuning never changes an agent's settings.`);
    if (body === agent.body) return print("The instructions are the same.");
    checkPrompts({
      ...catalog,
      agents: new Map(catalog.agents).set(agent.name, { ...agent, body, file: flags.apply }),
    });
    print(diffText(["present", `${agent.body}\n`], ["revised", `${body}\n`]));
    if (flags["dry-run"]) return print("Nothing was written.");
    await confirm(`Give ${agent.name} these instructions?`, flags.yes);
    const { file, text } = revised(root, agent, body);
    if (agent.custom) archiveFiles(machine, root, agent.name, [file]);
    writeInside(root, file, text);
    const next = agent.custom ? "update" : "install";
    print(wrapped(`Wrote ${shortPath(file, machine)}. \`away-team ${next} --scope project\` gives it to the hosts.`));
  },
});
