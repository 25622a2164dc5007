import type { Rule } from "../call";
import { family, runs, type Table, tool } from "./rules";

/** Rewrites its files only with one of these flags. */
const fixesWith = (rewrites: string, valued = "", unless = ""): Rule =>
  tool({ rewrites, valued: `--config ${valued}`, unless });

/** Rewrites its files unless one of these flags is given. */
const checksWith = (unless: string, valued = ""): Rule =>
  tool({ rewrites: true, unless: `${unless} --version --help -h`, valued: `--config ${valued}` });

/** The same, for a program whose options are whole words after one dash. */
const fixesWithWord = (rewrites: string): Rule => tool({ rewrites, whole: true });

const ruffCheck = fixesWith(
  "--fix --fix-only --add-noqa",
  "--select --ignore --extend-select --output-format",
  "--diff --no-fix",
);

export const FORMATTERS: Table = {
  prettier: fixesWith("-w --write", "--parser --ignore-path"),
  "eslint stylelint oxlint tslint standard xo markdownlint": tool({
    rewrites: "--fix",
    valued: "-c --config -f --format --ext --rule",
    outputs: "-o --output-file",
  }),
  "biome rome": family({
    "check lint format migrate": fixesWith("--write --fix --apply --apply-unsafe"),
    init: checksWith(""),
  }),
  dprint: family({ fmt: checksWith("--diff --stdin") }),
  oxfmt: checksWith("--check --list-different"),
  "black blue isort mdformat stylua": checksWith(
    "--check --check-only -c --diff -d --stdout --code",
    "-l --line-length --profile -t",
  ),
  ruff: family({ check: ruffCheck, format: checksWith("--check --diff", "--line-length") }, { otherwise: ruffCheck }),
  "autopep8 yapf autoflake docformatter": fixesWith("-i --in-place"),
  "pyupgrade add-trailing-comma": checksWith(""),
  "2to3 lib2to3 codespell typos": fixesWith("-w --write --write-changes"),
  "gofmt goimports gofumpt golines shfmt": fixesWithWord("-w --write"),
  "golangci-lint": family({ run: fixesWith("--fix"), fmt: checksWith("-d --diff") }),
  rustfmt: checksWith("--check", "--edition"),
  "rubocop standardrb": fixesWith(
    "-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all --fix --fix-layout --auto-gen-config",
    "-c -f --only",
  ),
  "clang-format swift-format perltidy": fixesWithWord("-i --in-place -b"),
  "clang-tidy": fixesWithWord("-fix --fix -fix-errors --fix-errors"),
  "google-java-format": fixesWith("-i -r --replace"),
  ktlint: fixesWith("-F --format"),
  "ktfmt scalafmt swiftformat astyle buildifier nixfmt": checksWith(
    "--dry-run --dryrun -n --check --test --lint --mode",
  ),
  swiftlint: fixesWith("--fix --autocorrect"),
  "php-cs-fixer": family({ fix: checksWith("--dry-run") }),
  "phpcbf pint rector": checksWith("--test --dry-run"),
  "sqlfluff taplo zig gleam": family({ "fix format fmt": checksWith("--check --diff", "--dialect") }),
  buf: family({ format: fixesWith("-w --write"), generate: checksWith("") }, { otherwise: runs }),
  semgrep: fixesWith("-a --autofix", "-e -c -f", "--dryrun"),
  jscodeshift: checksWith("-d --dry", "-t"),
};
