import { join } from "node:path";
import { stringify } from "yaml";
import type { Sources } from "../catalog/load";
import { PROJECT_FOLDER } from "../core/machine";
import { VERSION } from "../core/release";
import { PRODUCT } from "../core/roles";
import { oneLine } from "../core/values";
import { markdown } from "../hosts/rendering";
import type { Member } from "./propose";

export const agentPath = (root: string, name: string): string => join(root, PROJECT_FOLDER, "agents", `${name}.md`);
export const crewPath = (root: string, name: string): string => join(root, PROJECT_FOLDER, "crews", `${name}.yaml`);

function memberText({ name, template, paths }: Member, crew: string): string {
  const owns = paths.length > 0;
  const settings = {
    version: 1,
    name,
    description: `Use for ${template.for}.`,
    tier: "balanced",
    access: owns ? "edit" : "look",
    ...(owns && { writes: paths }),
    tools: ["read", "search", "execute", ...(owns ? ["edit"] : [])],
    instructions: true,
    budget: owns ? 60 : 25,
    reports: [owns ? "build" : "finding", "refused"],
  };
  return markdown(
    settings,
    `You are the ${crew} crew's member for ${template.for}. ${template.care}\n\n{{> ${owns ? "member" : "adviser"}}}`,
  );
}

/** The source files of a new crew. */
export function draftCrew(root: string, name: string, members: Member[], hint: string): Sources {
  const lead = `${PRODUCT}-${name}`;
  const leadSettings = {
    version: 1,
    name: lead,
    description: `Leads the ${name} crew. Start it as the main agent. Never call it as a subagent.`,
    tier: "balanced",
    access: "look",
    tools: ["read", "execute", "delegate", "ask"],
    instructions: true,
  };
  const crew = {
    version: 1,
    name,
    description: oneLine(hint) || `Members for ${members.map(({ template }) => template.name).join(", ")}.`,
    "made-with": VERSION,
    lead,
    members: members.map((member) => member.name),
    skills: [`${PRODUCT}-crew-design`, `${PRODUCT}-tune`],
    routes: members.map(({ name: agent, template }) => ({
      when: `for ${template.for}`,
      agents: [agent],
      labels: [template.name],
    })),
  };
  return {
    agents: [
      { file: agentPath(root, lead), text: markdown(leadSettings, `You lead the ${name} crew.\n\n{{> custom-lead}}`) },
      ...members.map((member) => ({ file: agentPath(root, member.name), text: memberText(member, name) })),
    ],
    crews: [{ file: crewPath(root, name), text: stringify(crew, { lineWidth: 0 }) }],
  };
}
