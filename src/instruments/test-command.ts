import { quoteShell } from "../core/quote";
import { fieldsOf, parseLine } from "../core/values";
import { folderOf, nameOf, sourceText, stemOf } from "./files";

interface Project {
  has(name: string): boolean;
  read(name: string): string;
  /** The test to run, from the project's folder; empty for all of them. */
  test: string;
}

function scriptCommand({ has, read, test }: Project): string | undefined {
  const manager =
    [
      ["pnpm-lock.yaml", "pnpm"],
      ["yarn.lock", "yarn"],
      ["bun.lock", "bun run"],
    ].find(([lock = ""]) => has(lock))?.[1] ?? "npm";
  if (!fieldsOf(parseLine(read("package.json"))?.scripts).test) return undefined;
  return `${manager} test ${test && manager === "npm" ? "-- " : ""}${test}`;
}

function pythonCommand({ has, test }: Project): string {
  if (has("tests/runtests.py")) return "python tests/runtests.py";
  return has("manage.py") && !has("pytest.ini") && !has("conftest.py")
    ? "python manage.py test"
    : `${has("uv.lock") ? "uv run" : "python -m"} pytest ${test}`;
}

/** A manifest, the files that it is for, and the command that runs their tests. */
const RUNNERS: [manifest: RegExp, sources: RegExp, command: (project: Project) => string | undefined][] = [
  [/^package\.json$/, /\.([cm]?[jt]sx?|vue|svelte)$/, scriptCommand],
  [/^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini|manage\.py|requirements\.txt)$/, /\.py$/, pythonCommand],
  [/^go\.mod$/, /\.go$/, ({ test }) => `go test ./${test ? folderOf(test) : "..."}`],
  [/^Cargo\.toml$/, /\.rs$/, ({ test }) => `cargo test ${/^tests\/[^/]+$/.test(test) ? `--test ${stemOf(test)}` : ""}`],
  [
    /^pom\.xml$/,
    /\.(java|kt|scala)$/,
    ({ has, test }) => `${has("mvnw") ? "./mvnw" : "mvn"} test ${test && `-Dtest=${stemOf(test)}`}`,
  ],
  [
    /^build\.gradle(\.kts)?$/,
    /\.(java|kt|scala|groovy)$/,
    ({ has, test }) => `${has("gradlew") ? "./gradlew" : "gradle"} test ${test && `--tests ${stemOf(test)}`}`,
  ],
  [/\.(sln|csproj|fsproj)$/, /\.(cs|fs)$/, ({ test }) => `dotnet test ${test && `--filter ${stemOf(test)}`}`],
  [
    /^Gemfile$/,
    /\.rb$/,
    ({ has, test }) => `bundle exec ${has(".rspec") || test.includes("_spec") ? `rspec ${test}` : "rake test"}`,
  ],
  [/^composer\.json$/, /\.php$/, ({ test }) => `vendor/bin/phpunit ${test}`],
  [/^mix\.exs$/, /\.exs?$/, ({ test }) => `mix test ${test}`],
  [/^CMakeLists\.txt$/, /\.(c|cc|cpp|h|hpp)$/, () => "ctest --test-dir build"],
  [/^Makefile$/, /./, ({ read }) => /^(test|check):/m.exec(read("Makefile"))?.[1]?.replace(/^/, "make ")],
];

export const isManifest = (path: string): boolean => RUNNERS.some(([manifest]) => manifest.test(nameOf(path)));

/** The command for the tests of `source`, from the nearest manifest above it. With no source, the root's first. */
export function testCommand(root: string, files: string[], source = "", test = ""): string | undefined {
  const known = new Set(files);
  const manifests = files.filter(isManifest);
  for (let folder = folderOf(test || source); ; folder = folderOf(folder)) {
    const prefix = folder && `${folder}/`;
    const names = manifests.filter((path) => folderOf(path) === folder).map(nameOf);
    const project: Project = {
      has: (name) => known.has(prefix + name) || known.has(name),
      read: (name) => sourceText(root, prefix + name),
      test: test && quoteShell(test.slice(prefix.length)),
    };
    const fitting = RUNNERS.filter(
      ([manifest, sources]) => names.some((name) => manifest.test(name)) && (!source || sources.test(source)),
    );
    const command = fitting.map(([, , commandOf]) => commandOf(project)?.trim()).find(Boolean);
    if (command) return folder ? `cd ${quoteShell(folder)} && ${command}` : command;
    if (!folder) return undefined;
  }
}
