import { join } from "node:path";
import type { Machine } from "../../core/machine";

/** OpenCode keeps to these folders on Windows too. */
export const opencodeHome = ({ env, home }: Machine): string =>
  join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");

export const dataFolder = ({ env, home }: Machine): string =>
  join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode");

export const configsIn = (folder: string): string[] =>
  ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name));

export const projectConfigs = (folder: string): string[] => [folder, join(folder, ".opencode")].flatMap(configsIn);
