import { existsSync } from "node:fs";
import * as v from "valibot";
import { layer, projectCatalog } from "../catalog/load";
import { crewName } from "../catalog/schema";
import { UsageError, UserError } from "../core/errors";
import { requireInside } from "../core/inside";
import { PRODUCT } from "../core/roles";
import { draftCrew } from "./draft";
import { roleLibrary } from "./library";
import { propose } from "./propose";

interface Wish {
  roles: string[];
  preset: string | undefined;
  hint: string | undefined;
}

interface NewCrew {
  name: string;
  members: ReturnType<typeof propose>;
  files: { file: string; text: string }[];
}

/** A crew for this repository, checked against what is there. Nothing is written. */
export function planCrew(root: string, given: string, wish: Wish): NewCrew {
  const library = roleLibrary();
  const newName = v.pipe(crewName, v.maxLength(32, "must be at most 32 characters"));
  const { success, output: name, issues } = v.safeParse(newName, given);
  if (!success) throw new UsageError(`A crew's name ${issues[0].message}.`);
  const preset = Object.entries(library.presets).find(([key]) => key === wish.preset?.toLowerCase())?.[1];
  if (wish.preset && !preset)
    throw new UsageError(
      `There is no preset named ${wish.preset}. Choose from ${Object.keys(library.presets).join(", ")}.`,
    );
  const catalog = projectCatalog(root);
  if (catalog.crews.has(name)) throw new UserError(`There is a crew named ${name} already.`);

  const hint = wish.hint ?? "";
  const members = propose(root, library, { crew: name, roles: preset ?? wish.roles, hint });
  const names = [`${PRODUCT}-${name}`, ...members.map((member) => member.name)];
  const taken = names.find(
    (each, at) => catalog.agents.has(each) || catalog.skills.has(each) || names.indexOf(each) < at,
  );
  if (taken) throw new UserError(`The name ${taken} is taken. Choose another.`);
  const sources = draftCrew(root, name, members, hint);
  layer(catalog, sources);
  const files = [...sources.agents, ...sources.crews];
  const clash = files.find(({ file }) => existsSync(requireInside(root, file)));
  if (clash) throw new UserError(`${clash.file} is there already. Nothing was changed.`);

  return { name, members, files };
}
