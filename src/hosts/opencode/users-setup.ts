import { join } from "node:path";
import { readableSettings } from "../../core/json-file";
import type { Machine } from "../../core/machine";
import { listFolder } from "../../core/read";
import type { Fields } from "../../core/values";
import { configsIn, projectConfigs } from "./settings";

/** The user's settings for one repository, the weakest first. */
export const settingsAt = ({ env }: Machine, home: string, root: string): { file: string; settings: Fields }[] =>
  [configsIn(home), env.OPENCODE_CONFIG ?? [], projectConfigs(root)]
    .flat()
    .map((file) => ({ file, settings: readableSettings(file) }));

/** The names of the tools that the user or the repository has written. OpenCode offers them to every agent. */
export const customTools = (home: string, root: string): string[] =>
  [home, join(root, ".opencode")]
    .flatMap((folder) => ["tool", "tools"].flatMap((name) => listFolder(join(folder, name))))
    .flatMap((file) => /^(.+)\.[jt]s$/.exec(file)?.[1] ?? [])
    // Each further export of such a file is a tool named FILE_EXPORT.
    .flatMap((name) => [name, `${name}_*`]);
