import { words } from "../core/values";
import { bareArgv, toolOf } from "../runners";
import type { Command } from "../runners/command";
import { startsAs } from "../runners/runner";
import type { Step, StepKind } from "./step";

// What a step is, by the program that it starts.

export const DRIVES_BROWSER = "it drives a browser";

const LEFT_OUT: [why: string, starts: string][] = [
  [
    DRIVES_BROWSER,
    "playwright, cypress, wdio, nightwatch, testcafe, karma, web-test-runner, wtr, start-server-and-test, wasm-pack test",
  ],
  ["it watches", "nodemon, chokidar, onchange, watchexec, cargo watch, ptw"],
  [
    "it publishes",
    "codecov, coveralls, semantic-release, gh-pages, vercel, netlify, wrangler, twine, changeset publish, publish, cargo publish, gem push, docker push, git push",
  ],
  [
    "it installs",
    "install, ci, i, sync, pip install, pip3 install, go get, go install, go mod, composer install, cargo install, gem install, apt-get, brew, sudo",
  ],
  ["it asks a registry", "audit, outdated, cargo audit, cargo outdated, pip-audit, aud"],
];
const BUILDS =
  "cc, gcc, g++, c++, clang, clang++, cmake, ninja, meson, autoreconf, configure, javac, go build, go clean, go generate, cargo build, babel, webpack, rollup, esbuild, swc, tsup, tsdown, unbuild, vite build, rimraf, rm, mkdir, cp, mv";
const SAYS_NOTHING = "echo, printf, true, :";

/** Flags with which any program changes the sources or never ends. A known runner is simply run without them. */
const FIXING = ["--fix", "--write"];
const WATCHING = ["--watch"];

const isOneOf = (starts: string, argv: string[]): boolean => startsAs(...starts.split(", "))(argv);

/** The programs of a command. A line that only a shell can take apart may hold several. */
function programsOf(command: Command): string[][] {
  const [line = "", other] = command.argv;
  const isLine = other === undefined && command.unquoted?.includes(line);
  const parts = isLine ? line.split(/[;&|()]+/).map(words) : [command.argv];
  return parts.map(bareArgv);
}

/** Why a step is no check, if it is none. */
export function whyLeftOut(command: Command): string | undefined {
  const tool = toolOf(command);
  const programs = programsOf(command);
  const has = (flags: string[]): boolean => programs.some((argv) => argv.some((word) => flags.includes(word)));
  if (tool?.runner.kind === "suite") return undefined;
  if (has(FIXING) || tool?.runner.fixes?.(tool.argv)) return "it rewrites files";
  if (tool) return undefined;
  if (has(WATCHING)) return "it watches";
  return LEFT_OUT.find(([, starts]) => programs.some((argv) => isOneOf(starts, argv)))?.[0];
}

export const saysNothing = ({ argv }: Command): boolean => isOneOf(SAYS_NOTHING, argv);

/** `otherwise` is what the outermost script is for. */
export function kindOfStep({ command, within }: Step, otherwise: StepKind): StepKind {
  const tool = toolOf(command);
  if (tool) return tool.runner.kind;
  return isOneOf(BUILDS, bareArgv(command.argv)) ? "build" : (within ?? otherwise);
}

/** Whether later steps may need this one. A program that we do not know may build, or guard a database. */
export function isSetUp(command: Command, kind: StepKind): boolean {
  const tool = toolOf(command);
  return tool ? Boolean(tool.runner.builds?.(tool.argv)) : kind === "build" || kind === "suite";
}
