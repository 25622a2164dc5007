import { basename } from "node:path";
import type { Machine } from "../core/machine";
import { quoteShell } from "../core/quote";
import { IN_FENCE } from "../core/roles";
import { bubblewrapArguments } from "./bubblewrap";
import { seatbeltArguments } from "./seatbelt";
import type { Walls } from "./walls";

/** These would load code into the sandbox's own program, before any wall stands. */
const LOADER_VARIABLE = /^(LD_|DYLD_|GCONV_PATH)/;

type Variables = Machine["env"];

/** The words that go before a command to run it behind these walls. `program` is the sandbox's. */
export function fencePrefix(program: string, walls: Walls): string[] {
  const own = basename(program) === "sandbox-exec" ? seatbeltArguments(walls) : bubblewrapArguments(walls);
  return [program, ...own, "/usr/bin/env", `${IN_FENCE}=1`];
}

/** A command and its whole environment, behind the walls. */
export function fenced(
  program: string,
  walls: Walls,
  argv: string[],
  env: Variables,
): { argv: string[]; env: Variables } {
  const loading = Object.keys(env).filter((name) => LOADER_VARIABLE.test(name) && env[name] !== undefined);
  const unset = Object.fromEntries([...walls.unset, ...loading].map((name) => [name, undefined]));
  // The shell keeps `env` from taking a program whose name holds an equals sign for a variable.
  const start = [...loading.map((name) => `${name}=${env[name]}`), "/bin/sh", "-c", 'exec "$@"', "sh"];
  return { argv: [...fencePrefix(program, walls), ...start, ...argv], env: { ...env, ...unset } };
}

/** A shell script that runs its arguments behind the walls. */
export const fenceScript = (program: string, walls: Walls): string =>
  `#!/bin/sh\nunset ${walls.unset.join(" ")}\nexec ${fencePrefix(program, walls).map(quoteShell).join(" ")} "$@"\n`;
