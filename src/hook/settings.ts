import { join } from "node:path";
import { parse } from "#yaml";
import { configFile } from "../core/config-file";
import { messageOf, UserError } from "../core/errors";
import { type Machine, ownFolder, PROJECT_FOLDER } from "../core/machine";
import { readText } from "../core/read";
import type { Role } from "../core/roles";
import { fieldsOf, foldKey, isFields } from "../core/values";
import type { NamedRules } from "./access";

export interface Settings {
  allow: NamedRules;
  deny: NamedRules;
  budget: number | undefined;
}

function parsed(file: string): unknown {
  const text = readText(file)?.replace(/\r\n?/g, "\n");
  try {
    return text?.trim() ? parse(text) : undefined;
  } catch (error) {
    throw new UserError(`${file} is not valid YAML: ${messageOf(error).split("\n")[0]}`);
  }
}

const child = (value: unknown, key: string): unknown =>
  Object.entries(fieldsOf(value)).find(([name]) => foldKey(name) === foldKey(key))?.[1];

const holdsOnly = (value: unknown, keys: string[]): boolean =>
  value == null || (isFields(value) && Object.keys(value).every((key) => keys.includes(foldKey(key))));

/** The hook reads the few keys that it needs on each call, so that an edit counts at once. Other commands validate the rest. */
function readConfig(folder: string): (...path: string[]) => unknown {
  const file = configFile(folder);
  const config = parsed(file);
  const at = (...path: string[]): unknown => path.reduce(child, config);
  // A denial that is misspelt must not pass for none.
  if (!holdsOnly(at("guard"), ["allow", "deny"]) || !holdsOnly(at("guard", "deny"), ["commands", "tools"]))
    throw new UserError(`${file}: guard takes allow and deny, and each of those takes commands and tools`);
  return at;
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
