import { UsageError } from "../core/errors";
import { folderOf, isOurs, kindOf, listFiles } from "../core/files";
import { globMatcher } from "../core/glob";
import { PRODUCT } from "../core/roles";
import { highestFirst, sumOf, unique } from "../core/values";
import { ancestorsOf, areasOf, escapeGlob, globsOf, type OwnedArea } from "./areas";
import { CORE_ROLE, isHinted, type Library, type Template, templateNamed } from "./library";

/** With the intent check, which every custom crew has, that is at most seven members. */
const OWNERS = { least: 3, most: 6 };
/** Roles that take no code from a role that was left out. */
const SUPPORTING = ["tester", "docs", "build", "performance", "translation"];

export interface Member {
  name: string;
  template: Template;
  /** Empty for one who only advises. */
  paths: string[];
  files: number;
}

export interface Wish {
  crew: string;
  /** `ROLE`, or `ROLE=NAME`. Empty to let the repository decide. */
  roles: string[];
  hint: string;
}

const filesIn = (areas: OwnedArea[]): number => sumOf(areas, ({ files }) => files.length);

function chooseRoles(areas: OwnedArea[], { templates }: Library, hint: string): string[] {
  const byRole = Map.groupBy(areas, (area) => area.role);
  const sizeOf = (role: string): number => filesIn(byRole.get(role) ?? []);
  const leastSize = filesIn(areas) / 100;
  const found = highestFirst(byRole.keys(), sizeOf).filter((role) => sizeOf(role) >= leastSize);
  const hinted = templates.filter((template) => isHinted(template, hint)).map(({ name }) => name);
  const main = found.find((role) => !SUPPORTING.includes(role)) ?? CORE_ROLE;
  const preferred = unique([main, ...hinted, ...found.filter((role) => role === "tester"), ...found]);
  const chosen = preferred.slice(0, OWNERS.most);
  return unique([...chosen, "tester", "docs", "build"]).slice(0, Math.max(chosen.length, OWNERS.least));
}

/** Members for a repository, each with the paths that it owns. */
export function propose(root: string, library: Library, { crew, roles, hint }: Wish): Member[] {
  const files = listFiles(root);
  const areas = areasOf(root, files, library.templates);
  const wanted = (roles.length > 0 ? roles : chooseRoles(areas, library, hint)).map((entry) => {
    const [role = "", own] = entry.split("=").map((part) => part.trim().toLowerCase());
    if (own !== undefined && !/^[a-z][a-z\d]*(-[a-z\d]+)*$/.test(own))
      throw new UsageError(`${entry}: a member's name must be letters, digits and hyphens.`);
    const template = templateNamed(library, role);
    return { template, name: `${PRODUCT}-${own?.replace(`${PRODUCT}-`, "") ?? `${crew}-${template.name}`}` };
  });
  const twice = wanted.find((each, at) =>
    wanted.slice(0, at).some(({ name, template }) => name === each.name || template === each.template),
  );
  if (twice) throw new UsageError(`--roles names ${twice.template.name}, or its member, twice.`);

  // Code whose role has no member goes to whoever is nearest to the core, so that no source folder lacks an owner.
  const present = wanted.filter(({ template }) => template.paths.length > 0).map(({ template }) => template.name);
  const heir = [CORE_ROLE, "backend", ...present].find((role) => present.includes(role) && !SUPPORTING.includes(role));
  const ownerOf = ({ role }: OwnedArea): string | undefined => {
    if (present.includes(role)) return role;
    return roles.length > 0 && SUPPORTING.includes(role) ? undefined : heir;
  };
  const members = wanted.map(({ template, name }): Member => {
    const owned = areas.filter((area) => ownerOf(area) === template.name);
    const exists = (glob: string): boolean => files.some(globMatcher(glob));
    const isTaken = (glob: string): boolean =>
      areas.some(({ folder }) => `${folder}/`.startsWith(glob.replace(/\*+$/, "")));
    const usual = template.paths.filter((glob) => !isTaken(glob) && exists(glob));
    return { name, template, paths: unique([...globsOf(owned, areas), ...usual]), files: filesIn(owned) };
  });
  const owners = members.filter(({ template }) => template.paths.length > 0);
  giveOutTheRest(files, owners, heir);
  // One who still has nothing gets the place where such work usually goes.
  for (const owner of owners) if (owner.paths.length === 0) owner.paths = owner.template.paths.slice(0, 1);
  const tester = owners.find(({ template }) => template.name === "tester");
  const testAreas = areas.filter(({ role }) => role === "tester");
  const tests = tester?.paths ?? globsOf(testAreas, areas);
  for (const owner of owners)
    if (!SUPPORTING.includes(owner.template.name)) owner.paths = unique([...owner.paths, ...tests]);
  return members;
}

/** Prose that nobody owns goes to the docs, settings to the build, and code to the heir. */
function giveOutTheRest(files: string[], owners: Member[], heir: string | undefined): void {
  const matchers = owners.flatMap(({ paths }) => paths.map(globMatcher));
  const { owned = [], left = [] } = Object.groupBy(files, (path) =>
    matchers.some((matches) => matches(path)) ? "owned" : "left",
  );
  const shared = new Set(owned.flatMap((path) => ancestorsOf(folderOf(path))));
  const globOf = (path: string): string => {
    const whole = ancestorsOf(folderOf(path)).find((folder) => !shared.has(folder));
    if (whole) return `${escapeGlob(whole)}/**`;
    return folderOf(path) ? `${escapeGlob(folderOf(path))}/*` : escapeGlob(path);
  };
  const withRole = (role: string | undefined): Member | undefined =>
    owners.find(({ template }) => template.name === role);
  const unowned = left.filter((path) => !isOurs(path));
  for (const [glob, held] of Map.groupBy(unowned, globOf)) {
    const kinds = new Set(held.map(kindOf));
    const supporting = kinds.has("prose") ? "docs" : "build";
    const role = kinds.has("code") ? heir : supporting;
    const owner = withRole(role) ?? withRole(heir) ?? owners[0];
    if (!owner) return;
    owner.paths.push(glob);
    owner.files += held.length;
  }
}
