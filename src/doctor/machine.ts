import { existsSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../core/errors";
import { installedExecutable, type Machine } from "../core/machine";
import { findProgram, runLimited } from "../core/process";
import { parentsOf } from "../core/read";
import { VERSION } from "../core/release";
import { PRODUCT } from "../core/roles";
import { sandboxOf } from "../fence";
import type { Host } from "../hosts/host";
import { conversationsFolder } from "../journal/conversation";
import { privateFolder } from "../scratch/records";

export interface DoctorCheck {
  name: string;
  /** Only `failed` makes the exit code 1. */
  state: "ok" | "warning" | "failed";
  detail: string;
  fix: string | null;
}

const passed = (name: string, detail: string): DoctorCheck => ({ name, state: "ok", detail, fix: null });
const warning = (name: string, detail: string, fix: string): DoctorCheck => ({ name, state: "warning", detail, fix });
const failed = (name: string, detail: string, fix: string): DoctorCheck => ({ name, state: "failed", detail, fix });

async function versionOf(program: string, machine: Machine): Promise<string | undefined> {
  const { stdout } = await runLimited([program, "--version"], { machine, seconds: 30 });
  return /\d+\.\d+\.\d+/.exec(stdout)?.[0];
}

export async function checkHost({ id, title, minimumVersion }: Host, machine: Machine): Promise<DoctorCheck> {
  if (!findProgram(id, machine)) return warning(id, "not on PATH, so its version is unknown", `Install ${title}.`);
  const version = await versionOf(id, machine);
  if (!version) return warning(id, "does not tell its version", `Try \`${id} --version\`.`);
  if (Bun.semver.order(version, minimumVersion) >= 0) return passed(id, version);
  return failed(id, `${version} is too old for some of the hooks`, `Upgrade to ${minimumVersion} or later.`);
}

/** The hook keeps its journal in the state folder, and scratches lie in the temp folder. */
function checkFolder(name: string, folderOf: () => string): DoctorCheck {
  try {
    const folder = folderOf();
    // Other runs may be making the same folders, so the trial neither makes nor removes any of those.
    const existing = [folder, ...parentsOf(folder)].find((each) => existsSync(each)) ?? folder;
    const trial = join(existing, `.away-team-trial-${crypto.randomUUID()}`);
    writeFileSync(trial, "a trial");
    rmSync(trial);
    return passed(name, folder);
  } catch (error) {
    return failed(name, messageOf(error), "Until it can be written, crew agents may only read.");
  }
}

export const checkState = (machine: Machine): DoctorCheck => checkFolder("state", () => conversationsFolder(machine));

function checkFence(machine: Machine): DoctorCheck {
  const { program, problem = "" } = sandboxOf(machine);
  return program ? passed("fence", program) : warning("fence", "the project's code runs with all your rights", problem);
}

/** The executable that the user, and any agent, starts by its name. */
async function checkOnPath(machine: Machine, hasGlobalInstall: boolean): Promise<DoctorCheck> {
  const path = findProgram(PRODUCT, machine);
  if (!path) {
    const fix = hasGlobalInstall
      ? `Add ${dirname(installedExecutable(machine))} to PATH; until then agents type its whole path.`
      : "Put it there, so that agents can use the instruments.";
    return warning(PRODUCT, "not on PATH", fix);
  }
  const version = await versionOf(path, machine);
  if (version === VERSION) return passed(PRODUCT, path);
  const detail = `${path} is first on PATH, and is ${version ?? "of an unknown version"} where this is ${VERSION}`;
  return failed(PRODUCT, detail, "Run `update` with the newer one, and put that first on PATH.");
}

export async function checkMachine(machine: Machine, hasGlobalInstall: boolean): Promise<DoctorCheck[]> {
  const tool = async (name: string, ifMissing: typeof failed, fix: string): Promise<DoctorCheck> => {
    const version = await versionOf(name, machine);
    return version ? passed(name, version) : ifMissing(name, "not on PATH", fix);
  };
  const bun = ["BUN_OPTIONS", "BUN_BE_BUN"].find((name) => machine.env[name]);
  return [
    await checkOnPath(machine, hasGlobalInstall),
    bun
      ? failed(
          "BUN_OPTIONS",
          `${bun} is set, and changes how the guard starts`,
          "Unset it in the shell that starts the host.",
        )
      : passed("BUN_OPTIONS", "not set"),
    checkState(machine),
    checkFence(machine),
    checkFolder("scratch", () => privateFolder(machine)),
    ...(await Promise.all([
      tool("git", failed, "Install git."),
      tool("gh", warning, "Install it, or a GitHub MCP server, for pull requests."),
    ])),
  ];
}
