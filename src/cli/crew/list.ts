import { projectCatalog } from "../../catalog/load";
import { checkPrompts } from "../../catalog/prompt";
import { listFiles } from "../../core/files";
import { globMatcher } from "../../core/glob";
import { plural } from "../../core/values";
import { installsAt } from "../../install/manifest";
import { roleLibrary } from "../../team/library";
import { command, JSON_FLAG } from "../command";
import { print, printJson, shortPath, table, warn } from "../terminal";

export const list = command({
  meta: { description: "Show the crews, and which are enabled" },
  args: JSON_FLAG,
  examples: ["away-team crew list"],
  run({ flags, machine, root }) {
    const installs = installsAt(machine);
    const scopesWith = (key: "crews" | "parked", name: string): string[] =>
      installs.filter(({ manifest }) => manifest.choices[key].includes(name)).map(({ site }) => site.scope);
    const crews = [...projectCatalog(root).crews.values()].map(({ name, description, custom, lead, members }) => {
      const scopes = scopesWith("crews", name);
      const idle = scopesWith("parked", name).length > 0 ? "parked" : "available";
      const state = scopes.length > 0 ? "enabled" : idle;
      return { name, state, scopes, custom, lead: lead ?? null, members, description };
    });
    if (flags.json) return printJson({ crews });
    const rows = crews.map((crew) => [
      crew.name,
      crew.state,
      crew.scopes.join(", "),
      crew.members.length,
      crew.description,
    ]);
    print(table(["Crew", "State", "Scope", "Members", "For"], rows));
  },
});

export const roles = command({
  meta: { description: "Show the role templates for a new crew" },
  args: { search: { type: "string", valueHint: "WORD", description: "Only roles that mention it" }, ...JSON_FLAG },
  examples: ["away-team crew roles", "away-team crew roles --search database"],
  run({ flags }) {
    const word = flags.search?.trim().toLowerCase() ?? "";
    const found = roleLibrary()
      .templates.filter((role) =>
        [role.name, role.for, ...role.folders, ...role.uses].join(" ").toLowerCase().includes(word),
      )
      .map((role) => ({ name: role.name, access: role.paths.length > 0 ? "edit" : "look", for: role.for }));
    if (flags.json) return printJson({ roles: found });
    print(
      found.length > 0
        ? table(
            ["Role", "Access", "For"],
            found.map((role) => Object.values(role)),
          )
        : `No role mentions ${word}.`,
    );
  },
});

export const check = command({
  meta: { description: "Validate this repository's own crews and agents" },
  examples: ["away-team crew check"],
  run({ machine, root }) {
    const catalog = checkPrompts(projectCatalog(root));
    const agents = [...catalog.agents.values()].filter(({ custom }) => custom);
    const crews = [...catalog.crews.values()];
    const files = listFiles(root);
    for (const { name, file, writes } of agents) {
      if (!crews.some((crew) => crew.lead === name || crew.members.includes(name)))
        warn(`${shortPath(file, machine)}: ${name} is in no crew.`);
      if (writes.length > 0 && !files.some(globMatcher(writes)))
        warn(`${shortPath(file, machine)}: no file matches ${writes.join(", ")} yet.`);
    }
    print(
      `Valid: ${plural(crews.filter((crew) => crew.custom).length, "crew")} and ${plural(agents.length, "agent")} of this repository's own.`,
    );
  },
});
