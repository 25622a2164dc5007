import { biome } from "./checkers/biome";
import { clippy } from "./checkers/clippy";
import { eslint } from "./checkers/eslint";
import { flake8 } from "./checkers/flake8";
import { goVet } from "./checkers/go-vet";
import { mypy } from "./checkers/mypy";
import { phpstan } from "./checkers/phpstan";
import { prettier } from "./checkers/prettier";
import { rubocop } from "./checkers/rubocop";
import { ruff } from "./checkers/ruff";
import { tsc } from "./checkers/tsc";
import type { Command } from "./command";
import type { Results } from "./results";
import { failedAside, isFailure, notLoaded, WHOLE } from "./results";
import type { Ran, Runner } from "./runner";
import { programName } from "./runner";
import { ava } from "./tests/ava";
import { bunTest } from "./tests/bun";
import { cargoTest } from "./tests/cargo";
import { ctest } from "./tests/ctest";
import { dotnet } from "./tests/dotnet";
import { exunit } from "./tests/exunit";
import { goTest } from "./tests/go";
import { gradle } from "./tests/gradle";
import { jasmine } from "./tests/jasmine";
import { jest } from "./tests/jest";
import { maven } from "./tests/maven";
import { meson } from "./tests/meson";
import { minitest } from "./tests/minitest";
import { mocha } from "./tests/mocha";
import { nextest } from "./tests/nextest";
import { nodeTest } from "./tests/node";
import { phpunit } from "./tests/phpunit";
import { pytest } from "./tests/pytest";
import { rspec } from "./tests/rspec";
import { tap } from "./tests/tap";
import { unittest } from "./tests/unittest";
import { vitest } from "./tests/vitest";
import { lastWordsOf, unknownResults } from "./unknown";

/** Where several fit one project, the first is its own. */
export const TEST_RUNNERS: Runner[] = [
  ...[jest, vitest, mocha, jasmine, bunTest, ava, tap, nodeTest, pytest, unittest, goTest, cargoTest, nextest],
  ...[maven, gradle, dotnet, rspec, minitest, phpunit, exunit, ctest, meson],
];

export const CHECKERS: Runner[] = [tsc, mypy, phpstan, eslint, biome, prettier, ruff, flake8, goVet, rubocop, clippy];

const RUNNERS = [...TEST_RUNNERS, ...CHECKERS];

/** Programs that only start another, and the words with which they do. */
const LAUNCHER =
  /^(npx|pnpx|bunx|npm|pnpm|yarn|uv|uvx|poetry|pdm|pipenv|hatch|bundle|nyc|c8|coverage|istanbul|env|cross-env|dotenv|xvfb-run|node|python[\d.]*|php)$/;
const LAUNCHING = /^(run|exec|cover|-.*|\w+=.*)$/s;

/** Where the program that does the work may stand in a command, the innermost first. */
function programPlaces(argv: string[]): number[] {
  const places: number[] = [];
  for (const [at, word] of argv.entries()) {
    if (at > 0 && LAUNCHING.test(word)) continue;
    places.unshift(at);
    const mayBeValue = /^-(?!m$|-$)[^=]*$/.test(argv[at - 1] ?? "");
    if (!LAUNCHER.test(programName(word)) && !mayBeValue) break;
  }
  return places;
}

/** A command without its launchers. */
export const bareArgv = (argv: string[]): string[] => argv.slice(programPlaces(argv)[0]);

export interface KnownTool {
  runner: Runner;
  /** The words before its name, and those from its name on. */
  launcher: string[];
  argv: string[];
}

/** The runner, type checker or linter that a command starts. */
export function toolOf({ argv }: Pick<Command, "argv">): KnownTool | undefined {
  for (const at of programPlaces(argv)) {
    const runner = RUNNERS.find((each) => each.recognises(argv.slice(at)));
    if (runner) return { runner, launcher: argv.slice(0, at), argv: argv.slice(at) };
  }
  return undefined;
}

/** Has a command's runner change it. The runner sees none of its launchers. */
export function changedByRunner(
  command: Command,
  change: (runner: Runner, bare: Command) => Command | undefined,
): Command | undefined {
  const tool = toolOf(command);
  const changed = tool && change(tool.runner, { ...command, argv: tool.argv });
  return changed && { ...changed, argv: [...tool.launcher, ...changed.argv] };
}

const isFromSignal = (exitCode: number): boolean => exitCode > 128 && exitCode < 160;

/** What a run found. A failure that the report does not explain is not lost. */
export function resultsOf(runner: Runner | undefined, ran: Ran): Results {
  if (!runner) return unknownResults(ran);
  const results = runner.results(ran);
  const message = lastWordsOf(ran.log);
  if (!results) {
    const hasCrashed =
      isFromSignal(ran.exitCode) || (ran.exitCode !== 0 && /panicked|Segmentation fault/.test(message));
    const failure = hasCrashed ? failedAside(WHOLE, message) : notLoaded(undefined, message);
    return { outcomes: ran.exitCode === 0 ? [] : [failure], isComplete: false };
  }
  const isUnexplained =
    ran.exitCode !== 0 && !results.outcomes.some(isFailure) && (results.outcomes.length > 0 || !results.isComplete);
  return isUnexplained ? { ...results, outcomes: [...results.outcomes, failedAside(WHOLE, message)] } : results;
}
