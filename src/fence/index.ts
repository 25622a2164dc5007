import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../core/errors";
import { gitSettings } from "../core/git";
import type { Machine } from "../core/machine";
import { tempFolder } from "../core/machine";
import { findProgram } from "../core/process";
import { realPath } from "../core/read";
import { IN_FENCE } from "../core/roles";
import { clip, oneLine } from "../core/values";
import { removeTree } from "../core/write";
import { fencePrefix } from "./launch";
import { areasAt } from "./walls";

// The project's code runs behind the operating system's own sandbox, wherever that works.

export const FENCE_SETTING = "away-team.fence";
export const ALLOW_SETTING = "away-team.fenceAllow";

export interface Fence {
  /** The sandbox's program. With none, there is no fence. */
  program: string | undefined;
  /** Why there is none, unless the user has switched it off. */
  problem: string | undefined;
  /** The paths that the user has allowed. */
  allowed: string[];
  allowsNetwork: boolean;
}

const HOW_TO_GET = "Install bubblewrap, as with `apt install bubblewrap` or `dnf install bubblewrap`";
const TRIAL = 'echo > "$1/open/own" && ! cat "$1/login" | grep -q secret && { ! echo > "$1/shut/theirs"; } 2>/dev/null';

/** What keeps this program from being a fence here. It must let one write through, and stop another and a read. */
function problemOf(program: string, machine: Machine): string | undefined {
  const folder = realPath(mkdtempSync(join(tempFolder(machine), "away-team-fence-")));
  try {
    for (const name of ["open", "shut"]) mkdirSync(join(folder, name));
    writeFileSync(join(folder, "login"), "secret");
    const areas = [...areasAt("write", [join(folder, "open")]), ...areasAt("hidden", [join(folder, "login")])];
    const prefix = fencePrefix(program, { areas, hasNetwork: false, unset: [], temp: join(folder, "open") });
    const { success, stderr } = Bun.spawnSync([...prefix, "/bin/sh", "-c", TRIAL, "sh", folder], {
      cwd: folder,
      env: { PATH: "/usr/bin:/bin" },
      timeout: 20_000,
    });
    if (success && existsSync(join(folder, "open/own"))) return undefined;
    const said = clip(oneLine(stderr.toString()), 200) || "it let a write or a read through";
    const advice = /permi|namespace/i.test(said)
      ? " The system may forbid user namespaces, as Ubuntu's AppArmor and most containers do."
      : "";
    return `${program} does not work here (${said}).${advice}`;
  } finally {
    removeTree(folder);
  }
}

const trials = new Map<string, string | undefined>();

/** This machine's sandbox, after a trial. */
export function sandboxOf(machine: Machine): Pick<Fence, "program" | "problem"> {
  if (machine.platform === "win32")
    return { program: undefined, problem: "Windows has no sandbox that away-team can use." };
  const program = machine.platform === "darwin" ? "/usr/bin/sandbox-exec" : findProgram("bwrap", machine);
  if (!program || !existsSync(program))
    return { program: undefined, problem: `There is no sandbox on this machine. ${HOW_TO_GET}.` };
  const problem = trials.getOrInsertComputed(program, () => problemOf(program, machine));
  return { program: problem ? undefined : program, problem };
}

function isSwitchedOff(checkout: string): boolean {
  const given = gitSettings(checkout, FENCE_SETTING).at(-1)?.toLowerCase() ?? "on";
  if (/^(on|true|off|false)$/.test(given)) return given === "off" || given === "false";
  throw new UserError(`git config ${FENCE_SETTING} is ${given}, and can be on or off.`);
}

const fences = new Map<string, Fence>();

export function fenceOf(checkout: string, machine: Machine): Fence {
  return fences.getOrInsertComputed(checkout, () => {
    // What is behind a fence already needs no second one.
    if (machine.env[IN_FENCE] || isSwitchedOff(checkout))
      return { program: undefined, problem: undefined, allowed: [], allowsNetwork: true };
    const given = gitSettings(checkout, ALLOW_SETTING)
      .map((each) => each.trim())
      .filter(Boolean);
    const isNetwork = (each: string): boolean => each.toLowerCase() === "network";
    const allowed = given
      .filter((each) => !isNetwork(each))
      .map((path) => resolve(checkout, path.replace(/^~(?=\/|$)/, machine.home)));
    return { ...sandboxOf(machine), allowed, allowsNetwork: given.some(isNetwork) };
  });
}

/** Such a machine is thrown away after its job, and holds nothing of the user's. */
export const isHostedRunner = ({ env }: Machine): boolean =>
  env.GITHUB_ACTIONS === "true" && env.RUNNER_ENVIRONMENT === "github-hosted";

/** Suites need their services. But where a stranger wrote the report and nobody watches, the network is shut. */
export const hasNetwork = ({ allowsNetwork }: Fence, machine: Machine, isUnwatched = false): boolean =>
  !isUnwatched || allowsNetwork || isHostedRunner(machine);
