import { join } from "node:path";
import type { Machine } from "../../core/machine";

/** `.claude.json` lies in the home folder, or inside the settings folder when that was moved. */
export const stateFile = (machine: Machine, home: string): string =>
  join(home === join(machine.home, ".claude") && !machine.env.CLAUDE_CONFIG_DIR ? machine.home : home, ".claude.json");
