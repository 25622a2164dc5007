import { resolve } from "node:path";
import { agentNamed, projectCatalog } from "../../catalog/load";
import type { Agent } from "../../catalog/schema";
import { UsageError } from "../../core/errors";
import { readTrace, type TraceLine } from "../../journal/trace";
import { evidenceOf, healthOf, LEAST_RUNS } from "../../team/health";
import { giveInstructions, readInstructions, weakest } from "../../team/tune";
import { command, DRY_RUN, JSON_FLAG, YES } from "../command";
import { diffText } from "../diff";
import { confirm, print, printJson, printProse, shortPath } from "../terminal";

const TITLES = { failures: "Failures", denials: "Denials", stops: "Blocked or refused, which is no failure" };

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

export const tune = command({
  meta: { description: "Gather the evidence on a weak agent, or apply revised instructions" },
  operands: "[AGENT]",
  args: {
    apply: { type: "string", valueHint: "FILE", description: "Replace its instructions with this text, after a diff" },
    ...YES,
    ...DRY_RUN,
    ...JSON_FLAG,
  },
  examples: ["away-team crew tune", "away-team crew tune basher --apply revised.md"],
  async run({ flags, operands: [given], machine, root }) {
    const catalog = projectCatalog(root);
    const trace = readTrace(machine, root);
    if (flags.apply && (!given || flags.json))
      throw new UsageError("--apply needs the agent's name, and cannot go with --json.");
    const agent = given ? agentNamed([...catalog.agents.values()], given) : weakest(catalog, trace);
    if (!agent)
      return flags.json ? printJson({ agent: null }) : print(`No agent with ${LEAST_RUNS} or more runs is weak.`);
    if (!flags.apply) return showEvidence(agent, trace, flags.json);

    const body = readInstructions(resolve(machine.cwd, flags.apply), flags.apply, agent, catalog);
    if (body === agent.body) return print("The instructions are the same.");
    print(diffText(["present", `${agent.body}\n`], ["revised", `${body}\n`]));
    if (flags["dry-run"]) return print("Nothing was written.");
    await confirm(`Give ${agent.name} these instructions?`, flags.yes);
    const file = giveInstructions(machine, root, agent, body);
    const next = agent.custom ? "update" : "install";
    printProse(`Wrote ${shortPath(file, machine)}. \`away-team ${next} --scope project\` gives it to the hosts.`);
  },
});
