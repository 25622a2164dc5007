import { join } from "node:path";
import { parse } from "#yaml";
import { configFile } from "../core/config-file";
import { messageOf, UserError } from "../core/errors";
import { type Machine, ownFolder, PROJECT_FOLDER } from "../core/machine";
import { readText } from "../core/read";
import type { Role } from "../core/roles";
import { fieldsOf, foldKey } from "../core/values";
import type { NamedRules } from "./access";

export interface Settings {
  allow: NamedRules;
  deny: NamedRules;
  budget: number | undefined;
}

/** The hook reads the few keys that it needs on each call, so that an edit counts at once. Other commands validate the file. */
function readConfig(folder: string): (...path: string[]) => unknown {
  const file = configFile(folder);
  const text = readText(file)?.replace(/\r\n?/g, "\n");
  try {
    const config = text?.trim() ? parse(text) : undefined;
    const child = (value: unknown, key: string): unknown =>
      Object.entries(fieldsOf(value)).find(([name]) => foldKey(name) === foldKey(key))?.[1];
    return (...path) => path.reduce(child, config);
  } catch (error) {
    throw new UserError(`${file} is not valid YAML: ${messageOf(error).split("\n")[0]}`);
  }
}

/** The user's config may allow and deny. A repository's may only deny, and lower a budget. */
export function settingsFor(role: Role, machine: Machine, root: string): Settings {
  const user = readConfig(ownFolder(machine, "config"));
  const project = readConfig(join(root, PROJECT_FOLDER));
  const rules = (kind: string, ...configs: (typeof user)[]): NamedRules => {
    const entries = (key: string): string[] =>
      configs
        .flatMap((config) => config("guard", kind, key) ?? [])
        .map(String)
        .filter((entry) => entry.trim());
    return { commands: entries("commands"), tools: entries("tools") };
  };
  const [own, repositorys] = [user, project].map((config) => Number(config("agents", role.name, "budget")));
  const budget = role.budget && Math.min(own || role.budget, repositorys || Infinity);
  return { allow: rules("allow", user), deny: rules("deny", user, project), budget };
}
