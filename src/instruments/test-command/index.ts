import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { quoteShell } from "../../core/quote";
import { folderOf, nameOf, sourceText, stemOf } from "../files";
import { scriptCommand } from "./scripts";

/** A folder with a manifest. Paths are from that folder. */
export interface Project {
  has(name: string): boolean;
  read(name: string): string;
  /** The way up to the nearest folder that holds this name, such as `../../`; empty for this folder. */
  above(name: string): string | undefined;
  /** This folder's path from there. */
  below(up: string): string;
  /** The source under test, and the test to run. Both are empty for all tests. */
  source: string;
  test: string;
}

const fileOf = ({ test }: Project): string => test && quoteShell(test);
const stemFor = ({ test }: Project, flag: string): string => test && `${flag}${quoteShell(stemOf(test))}`;
const from = (up: string, command: string): string => (up ? `cd ${up} && ${command}` : command);

function pythonCommand(project: Project): string {
  const { has, above, test, read } = project;
  const venv = [".venv", "venv"].flatMap((name) => above(`${name}/bin/python`)?.concat(`${name}/bin/python`) ?? [])[0];
  const manager = ["uv", "poetry", "pdm"].find(
    (name) => above(`${name}.lock`) !== undefined && (Bun.which(name) || !Bun.which("python")),
  );
  const onPath = Bun.which("python") ? "python" : "python3";
  const python = venv ?? (manager ? `${manager} run python` : onPath);
  const label = test && quoteShell(test.replace(/\.py$/, "").replaceAll("/", "."));
  if (has("tests/runtests.py")) return `${python} tests/runtests.py ${label.replace(/^tests\./, "")}`;
  const usesPytest =
    has("pytest.ini") || has("conftest.py") || /pytest/.test(read("pyproject.toml") + read("setup.cfg"));
  return has("manage.py") && !usesPytest
    ? `${python} manage.py test ${label}`
    : `${python} -m pytest ${fileOf(project)}`;
}

function cargoCommand({ test, source, read }: Project): string {
  const target = /^tests\/([^/]+?)(\.rs$|\/main\.rs$)/.exec(test)?.[1];
  const hasOwnTests = source.startsWith("src/") && read(source).includes("#[test]");
  const isInner = test.startsWith("src/");
  if (!isInner && !hasOwnTests) return `cargo test ${target ? `--test ${quoteShell(target)}` : ""}`;
  const module = (isInner ? test : source)
    .replace(/^src\/|(^|\/)?(lib|main|mod)\.rs$|\.rs$/g, "")
    .replaceAll("/", "::");
  return `cargo test ${module && quoteShell(module)}`;
}

/** A module is built from the top, with the modules that it needs. */
function mavenCommand(project: Project): string {
  let up = "";
  while (project.has(`${up}../pom.xml`)) up += "../";
  const module = up && `-pl ${quoteShell(project.below(up))} -am -Dsurefire.failIfNoSpecifiedTests=false `;
  return from(up, `${project.has(`${up}mvnw`) ? "./mvnw" : "mvn"} test ${module}${stemFor(project, "-Dtest=")}`);
}

function gradleCommand(project: Project): string {
  const wrapper = project.above("gradlew");
  const task = /^src\/(\w+Test)\//.exec(project.test)?.[1]?.replace("commonTest", "jvmTest") ?? "test";
  return `${wrapper === undefined ? "gradle" : `${wrapper || "./"}gradlew`} ${task} ${stemFor(project, "--tests ")}`;
}

function rubyCommand(project: Project): string {
  const { has, test } = project;
  if (has(".rspec") ? !test.startsWith("test/") : test.endsWith("_spec.rb"))
    return `bundle exec rspec ${fileOf(project)}`;
  if (has("bin/rails")) return `bin/rails test ${fileOf(project)}`;
  return test ? `bundle exec ruby -Ilib -Itest ${fileOf(project)}` : "bundle exec rake test";
}

function cmakeCommand({ has, read, test }: Project): string | undefined {
  if (has("../CMakeLists.txt") || !/\bproject\s*\(/i.test(read("CMakeLists.txt"))) return undefined;
  const declaration = new RegExp(`add_test\\s*\\(\\s*(NAME\\s+)?${RegExp.escape(stemOf(test))}\\b`, "i");
  const isNamed = test && declaration.test(read(`${folderOf(test) || "."}/CMakeLists.txt`));
  const configure = has("build/CMakeCache.txt") ? "" : "cmake -S . -B build && ";
  const only = isNamed ? `-R ${quoteShell(stemOf(test))}` : "";
  return `${configure}cmake --build build && ctest --test-dir build --output-on-failure ${only}`;
}

function goCommand({ test, source }: Project): string {
  const file = test || source;
  return `go test ${quoteShell(file ? `./${folderOf(file)}` : "./...")}`;
}

function phpCommand(project: Project): string {
  const usesPest = project.read("composer.json").includes('"pestphp/pest"');
  return `vendor/bin/${usesPest ? "pest" : "phpunit"} ${fileOf(project)}`;
}

function mesonCommand({ has }: Project): string | undefined {
  if (has("../meson.build")) return undefined;
  return `${has("build") ? "" : "meson setup build && "}meson test -C build --print-errorlogs`;
}

const C = /\.(c|cc|cpp|cxx|h|hh|hpp|y|l)$/;

/** A manifest, the files that it is for, and the command that builds and runs their tests. */
const RUNNERS: [manifest: RegExp, sources: RegExp, command: (project: Project) => string | undefined][] = [
  [/^package\.json$/, /\.([cm]?[jt]sx?|vue|svelte)$/, scriptCommand],
  [/^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini|manage\.py|requirements\.txt)$/, /\.py$/, pythonCommand],
  [/^go\.mod$/, /\.go$/, goCommand],
  [/^Cargo\.toml$/, /\.rs$/, cargoCommand],
  [/^pom\.xml$/, /\.(java|kt|scala)$/, mavenCommand],
  [/^build\.gradle(\.kts)?$/, /\.(java|kt|scala|groovy)$/, gradleCommand],
  [/\.(slnx?|csproj|fsproj)$/, /\.(cs|fs)$/, (project) => `dotnet test ${stemFor(project, "--filter ")}`],
  [/^Gemfile$/, /\.rb$/, rubyCommand],
  [/^composer\.json$/, /\.php$/, phpCommand],
  [/^mix\.exs$/, /\.exs?$/, (project) => `mix test ${fileOf(project)}`],
  [/^CMakeLists\.txt$/, C, cmakeCommand],
  [/^meson\.build$/, C, mesonCommand],
  [/^configure\.ac$/, C, ({ has }) => `${has("Makefile") ? "" : "autoreconf -i && ./configure && "}make check`],
  [/^Makefile$/, /./, ({ read }) => /^(test|check):/m.exec(read("Makefile"))?.[1]?.replace(/^/, "make ")],
];

export const isManifest = (path: string): boolean => RUNNERS.some(([manifest]) => manifest.test(nameOf(path)));

export function projectAt(root: string, folder: string, source: string, test: string): Project {
  const parts = folder ? folder.split("/") : [];
  const local = (path: string): string => (path.startsWith(folder) ? path.slice(folder ? folder.length + 1 : 0) : "");
  const has = (name: string): boolean =>
    name.split("../").length - 1 <= parts.length && existsSync(join(root, folder, name));
  return {
    has,
    read: (name) => sourceText(root, join(folder, name)),
    above: (name) => ["", ...parts.map((_part, at) => "../".repeat(at + 1))].find((up) => has(up + name)),
    below: (up) => parts.slice(parts.length - up.length / 3).join("/"),
    source: local(source),
    test: local(test),
  };
}

/** A command as it is typed at the top of the repository. */
export const inFolder = (folder: string, command: string): string =>
  folder === "" || folder === "." ? command : `cd ${quoteShell(folder)} && ${command}`;

/** The test command of the manifest in this folder that is for files like `sample`. */
function commandAt(project: Project, folder: string, files: string[], sample: string): string | undefined {
  const names = files.filter((path) => folderOf(path) === folder).map(nameOf);
  const fitting = RUNNERS.filter(
    ([manifest, sources]) => names.some((name) => manifest.test(name)) && (!sample || sources.test(sample)),
  );
  const found = fitting.map(([, , commandOf]) => commandOf(project)?.trim()).find(Boolean);
  const [, up = "", command] = /^(?:cd ((?:\.\.\/)+) && )?(.+)/.exec(found ?? "") ?? [];
  return command && inFolder(posix.join(folder, up).replace(/\/$/, ""), command);
}

/** The command for all tests of the project in this folder. */
export const suiteCommand = (root: string, files: string[], folder: string, sample: string): string | undefined =>
  commandAt(projectAt(root, folder, "", ""), folder, files, sample);

/** The command for the tests of `source`, from the nearest manifest above it. With no source, the root's first. */
export function testCommand(root: string, files: string[], source = "", test = ""): string | undefined {
  for (let folder = folderOf(test || source); ; folder = folderOf(folder)) {
    const command = commandAt(projectAt(root, folder, source, test), folder, files, source);
    if (command) return command;
    if (!folder) return undefined;
  }
}
