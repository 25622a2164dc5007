import * as v from "valibot";
import { embedded } from "../core/embedded";
import { UserError } from "../core/errors";
import { readText } from "../core/read";
import { list, parseYaml, section, text } from "../core/yaml-file";

const templateSchema = section({
  for: text,
  care: text,
  folders: list(text),
  uses: list(text),
  endings: list(text),
  paths: list(text),
});
const librarySchema = section({
  presets: v.record(v.string(), list(text)),
  roles: v.record(v.string(), templateSchema),
});

export type Template = v.InferOutput<typeof templateSchema> & { name: string };

export interface Library {
  presets: Record<string, string[]>;
  templates: Template[];
}

/** The role of code that fits no other. */
export const CORE_ROLE = "library";

export function roleLibrary(): Library {
  const { presets, roles } = parseYaml(
    readText(embedded("assets", "roles.yaml")) ?? "",
    "assets/roles.yaml",
    librarySchema,
    true,
  ).value;
  return { presets, templates: Object.entries(roles).map(([name, template]) => ({ name, ...template })) };
}

export function templateNamed({ templates }: Library, name: string): Template {
  const template = templates.find((each) => each.name === name.toLowerCase());
  if (!template)
    throw new UserError(
      `There is no role named ${name}. The roles are ${templates.map((each) => each.name).join(", ")}.`,
    );
  return template;
}

const wordsOf = (prose: string): string[] => prose.toLowerCase().match(/[a-z\d]+(?:-[a-z\d]+)*/g) ?? [];

/** Whether a description names the role, one of its folders or one of its frameworks. */
export const isHinted = ({ name, folders, uses }: Template, hint: string): boolean =>
  wordsOf(hint).some((word) =>
    [name, ...folders.slice(0, 4), ...uses].some((known) => known === word || known === `${word}s`),
  );
