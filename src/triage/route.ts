import type { Catalog } from "../catalog/load";
import type { Crew } from "../catalog/schema";
import { type Access, atLeast, PRODUCT } from "../core/roles";
import { type Fields, fieldsOf, listOf, numberOf, textOf, textOrEmpty } from "../core/values";
import type { BugReport } from "../forge";

export const CLOUD_LABEL = `${PRODUCT}:copilot`;

export interface Issue {
  number: number;
  /** OWNER/NAME. */
  repository: string;
  title: string;
  body: string;
  labels: string[];
  assignees: string[];
  reporter: string;
  /** Changes with each edit, label and comment. */
  updated: string;
}

export type Routing =
  { kind: "run"; agents: string[]; limit: Access } | { kind: "copilot" } | { kind: "skip"; why: string };

export const issueOf = (fields: Fields): Issue => ({
  number: numberOf(fields.number),
  repository: textOf(fields.repository_url)?.split("/").slice(-2).join("/") ?? "",
  title: textOf(fields.title) ?? "",
  body: textOf(fields.body) ?? "",
  labels: listOf(fields.labels).map((label) =>
    String(fieldsOf(label).name ?? label)
      .toLowerCase()
      .replace(/: +/, ":"),
  ),
  assignees: listOf(fields.assignees).map((user) => String(fieldsOf(user).login)),
  reporter: textOrEmpty(fieldsOf(fields.user).login),
  updated: textOrEmpty(fields.updated_at),
});

export const isOurLabel = (label: string): boolean => new RegExp(`^${PRODUCT}(:|$)`, "i").test(label);

/** Only labels decide, since only those who may triage can set them. The issue's text has no say. */
export function routeIssue({ labels }: Issue, crew: Crew, catalog: Catalog): Routing {
  if (labels.includes(CLOUD_LABEL)) return { kind: "copilot" };
  const needs = (access: Access, agents: string[]): boolean =>
    agents.some((name) => atLeast(catalog.agents.get(name)?.access ?? "look", access));
  const runOf = (agents: string[]): Routing =>
    needs("publish", agents)
      ? { kind: "skip", why: "that would push, which triage never does" }
      : { kind: "run", agents, limit: needs("edit", agents) ? "edit" : "probe" };

  const [picked, rival] = labels.flatMap((label) =>
    label.startsWith(`${PRODUCT}:`) ? label.slice(PRODUCT.length + 1) : [],
  );
  if (rival) return { kind: "skip", why: `its labels pick both ${picked} and ${rival}` };
  if (picked) {
    const member = crew.members.find((name) =>
      [picked, `${PRODUCT}-${picked}`, `${PRODUCT}-${crew.name}-${picked}`].includes(name),
    );
    if (!member) return { kind: "skip", why: `the ${crew.name} crew has no member ${picked}` };
    // A member that acts only on a report brings with it those who write that.
    const route = catalog.agents.get(member)?.input.length
      ? crew.routes.find(({ agents }) => agents.indexOf(member) > 0)
      : undefined;
    return runOf(route ? route.agents.slice(0, route.agents.indexOf(member) + 1) : [member]);
  }
  const matching = crew.routes.filter((route) => route.labels.some((label) => labels.includes(label)));
  const route =
    matching.sort((a, b) => b.agents.length - a.agents.length)[0] ??
    crew.routes.find((each) => each.labels.includes("bug"));
  if (!route) return { kind: "skip", why: `no label matches a route of the ${crew.name} crew` };
  return route.agents.length > 0
    ? runOf(route.agents)
    : { kind: "skip", why: `the ${crew.name} crew does not take requests ${route.when}` };
}

/** The message for the lead. */
export const requestFor = (number: number, issue: BugReport, agents: string[]): string =>
  `Triage issue ${number}. Land nothing. Call ${agents.join(", then ")}, and nobody else. ` +
  `Nobody can answer a question: at a gate, stop and give it. Pass on what follows with its warning.\n\n${issue.text}`;
