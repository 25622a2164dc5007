import { join } from "node:path";
import { baseFolder, type Machine } from "../core/machine";
import type { Output } from "../core/output";
import { runLimited } from "../core/process";
import { oneLine } from "../core/values";
import { HOSTS } from "../hosts";
import type { Host } from "../hosts/host";
import type { Choices } from "./manifest";

/** Optional third-party plugins that shorten what agents build and say. */
const COMPANIONS = [
  { name: "ponytail", source: "DietrichGebert/ponytail", isSkill: false },
  { name: "caveman", source: "JuliusBrussee/caveman", isSkill: true },
];

export const COMPANION_NAMES = COMPANIONS.map(({ name, source }) => `${name} (${source})`).join(" and ");

const TIME_LIMIT_SECONDS = 120;

export const companionSettings = (machine: Machine): string[] =>
  COMPANIONS.map(({ name }) => join(baseFolder(machine, "config"), name, "config.json"));

/** The level in each companion's settings, and a line that switches caveman on where it is only a skill. */
export function companionOutputs({ level, targets }: Choices, machine: Machine): Output[] {
  if (!level) return [];
  const line = `Use the caveman skill at level ${level} in every answer. <!-- away-team -->`;
  return [
    ...companionSettings(machine).map(
      (path): Output => ({ path, entries: [{ kind: "key", at: ["defaultMode"], value: level }] }),
    ),
    ...targets
      .filter(({ host }) => HOSTS[host].skillsAgent)
      .map(
        ({ host, home = "" }): Output => ({
          path: join(home, HOSTS[host].instructionsFile),
          entries: [{ kind: "line", value: line }],
        }),
      ),
  ];
}

/** For each companion, the commands that install it on this host, in order. */
export const companionCommands = ({ id, skillsAgent, marketplace }: Host): string[][][] =>
  COMPANIONS.flatMap(({ name, source, isSkill }) => {
    if (isSkill && skillsAgent)
      return [[["npx", "skills", "add", source, "--skill", name, "-a", skillsAgent, "-g", "-y"]]];
    if (!marketplace) return [];
    const add = [id, "plugin", "marketplace", "add", source];
    return [[add, [id, "plugin", marketplace.verb, `${name}@${name}`]]];
  });

/** Runs one companion's commands, and returns what went wrong, if anything. */
export async function installCompanion(commands: string[][], machine: Machine): Promise<string | undefined> {
  const seconds = Number(machine.env.AWAY_TEAM_PLUGIN_SECONDS) || TIME_LIMIT_SECONDS;
  for (const argv of commands) {
    const { code, output } = await runLimited(argv, { machine, seconds, env: { npm_config_yes: "true" } });
    if (code !== 0) return `\`${argv.join(" ")}\` failed: ${oneLine(output).slice(-200) || `exit code ${code}`}`;
  }
  return undefined;
}
