import { join } from "node:path";
import roster from "../../dist/roster.json";
import { UserError } from "../core/errors";
import { PROJECT_FOLDER } from "../core/machine";
import { readText } from "../core/read";
import { ACCESS_LEVELS, atLeast, bareName, PRODUCT, ROSTER_FILE, type Role, type Roster } from "../core/roles";
import { fieldsOf, parseLine } from "../core/values";

/** Written by the build, so that the hook parses no agent sources. */
export const BUILT_IN = roster as Roster;

/** For a caller that the hook was told to guard, and knows nothing about. */
export const strangerRole = (name: string): Role => ({ name, access: "probe", reports: [], input: [] });

function projectRole(name: string, root: string): Role | undefined {
  const file = join(root, PROJECT_FOLDER, ROSTER_FILE);
  const text = readText(file);
  if (text === undefined) return undefined;
  const roster = parseLine(text);
  if (!roster) throw new UserError(`${file} is not valid JSON; run away-team update --force`);
  const role = fieldsOf(roster.roles)[name] as Role | undefined;
  if (role && !ACCESS_LEVELS.includes(role.access)) throw new UserError(`${file} gives ${name} no access level`);
  return role && { ...strangerRole(name), ...role };
}

/** A crew agent's role, from the repository's roster or the built-in one. A repository cannot loosen a built-in agent. */
export function roleNamed(agent: string, root: string): Role | undefined {
  const name = bareName(agent);
  if (!name.startsWith(PRODUCT)) return undefined;
  const builtIn = BUILT_IN.roles[name];
  const project = projectRole(name, root);
  if (!builtIn || !project) return builtIn ?? project;
  const access = atLeast(builtIn.access, project.access) ? project.access : builtIn.access;
  const members = builtIn.members && (project.members ?? builtIn.members);
  return {
    ...project,
    access,
    members,
    writes: builtIn.writes ?? project.writes,
    redacted: builtIn.redacted ?? project.redacted,
    scratch: project.scratch,
  };
}
