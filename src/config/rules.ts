import { join } from "node:path";
import { type Machine, ownFolder, PROJECT_FOLDER } from "../core/machine";
import { statOf } from "../core/read";
import type { Role } from "../core/roles";
import { configFile } from "./file";
import type { Config } from "./schema";

export interface NamedRules {
  commands: string[];
  tools: string[];
}

export interface Rules {
  allow: NamedRules;
  deny: NamedRules;
  budget: number | undefined;
}

/** Read on each call, so that an edit counts at once. Most people have no config, and then the reader is not loaded. */
function configIn(folder: string): Config | undefined {
  if (!statOf(configFile(folder))) return undefined;
  return (require("./schema") as typeof import("./schema")).loadConfig(folder, { isProject: false });
}

/** The user's config may allow and deny. A repository's may only deny, and lower a budget. */
export function rulesFor(role: Role, machine: Machine, root: string): Rules {
  const user = configIn(ownFolder(machine, "config"));
  const project = configIn(join(root, PROJECT_FOLDER));
  const denied = (kind: keyof NamedRules): string[] => [user, project].flatMap((each) => each?.guard.deny[kind] ?? []);
  const budgetIn = (config: Config | undefined): number | undefined => config?.agents[role.name]?.budget;
  return {
    allow: user?.guard.allow ?? { commands: [], tools: [] },
    deny: { commands: denied("commands"), tools: denied("tools") },
    budget: role.budget && Math.min(budgetIn(user) ?? role.budget, budgetIn(project) ?? Infinity),
  };
}
