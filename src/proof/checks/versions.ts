import { toolOf } from "../../runners";
import type { Files } from "../../runners/project";
import { isOwnProgram } from "../../runners/project";
import type { Place } from "../execute";
import { execute } from "../execute";
import type { Check } from "./check";

// A checker of another version than the project's has other rules, so its findings only advise.

const PINNING_FILE =
  /(^|\/)(\.pre-commit-config\.yaml|pyproject\.toml|(uv|poetry|pdm|Gemfile|composer)\.lock|package\.json|tox\.ini|[\w-]*requirements[\w/-]*\.(txt|in))$/;
const PACKAGES: Record<string, string> = { tsc: "typescript" };

/** The versions of a tool that a project's files name. */
export function pinsOf(tool: string, { listed, read }: Files): string[] {
  const name = PACKAGES[tool] ?? tool;
  const ways = [
    String.raw`repo: \S*\b${name}\b\S*\s+rev: (?:\w{40} +# frozen: )?["']?v?`,
    String.raw`(?<![\w-])${name} ?[=~]= ?`,
    String.raw`name = "${name}"\s+version = "`,
    String.raw`(?<![\w-])${name}": "[~^]?`,
    String.raw`    ${name} \(`,
  ];
  const pin = new RegExp(String.raw`(?:${ways.join("|")})(\d+(?:\.\d+)+)`, "g");
  return listed
    .filter((path) => PINNING_FILE.test(path))
    .flatMap((path) => [...read(path).matchAll(pin)].map(([, version = ""]) => version));
}

/** Why a checker is not the project's own, if it is not. */
export async function whyNotOwn({ command, isGiven }: Check, files: Files, place: Place): Promise<string | undefined> {
  const tool = toolOf(command);
  const [program = ""] = tool?.argv ?? [];
  const isInstalled =
    isOwnProgram(command.argv[0] ?? "") || command.bins?.some((folder) => files.has(`${folder}/${program}`));
  const isLaunched = /^(bundle|uv|poetry|pdm|yarn|pnpm|npx)$/.test(tool?.launcher[0] ?? "");
  if (!tool || tool.runner.kind === "suite" || isGiven || isInstalled || isLaunched) return undefined;
  const pins = pinsOf(tool.runner.name, files);
  if (pins.length === 0) return undefined;
  const { output } = await execute({ ...command, argv: [...tool.launcher, program, "--version"] }, place, {
    isPlain: true,
  });
  const version = /\d+(\.\d+)+/.exec(output)?.[0] ?? "of no known version";
  return pins.some((pin) => `${version}.`.startsWith(`${pin}.`))
    ? undefined
    : `it is ${version} here, and the project has ${pins[0]}`;
}
