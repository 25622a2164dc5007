import type { Call, Rule } from "../call";
import { does, family, install, isOneOf, remote, runs, type Table, tool, when, writesHere, writesTo } from "./rules";
import { runPackageScript } from "./scripts";
import { wrapper } from "./wrappers";

/** Changes the project's dependencies, or the machine's with a global flag. */
export const changesProject = when("-g --global", install, (call) => call.write("."));

const settings = family({
  "set delete unset edit": (call) =>
    call.does(/^bundle/.test(call.name) || call.has(/^--(local|site|location=project)$/) ? "system" : "machine"),
  "rm add remove clean clear purge prune": does("system"),
});

/** `npx prettier@3` and `npx @biomejs/biome` run the programs `prettier` and `biome`. */
const runPackage: Rule = (call) => {
  call.does("run");
  const options = call.options({
    valued: "-p --package -c --call -w --workspace --from --with --spec --python",
    ordered: true,
  });
  const script = options.value("-c --call");
  if (script) return call.shell(script);
  const [name = "", ...args] = options.operands;
  if (/^create-/.test(name)) return call.write(args[0] ?? ".");
  return call.exec([
    name
      .replace(/^@([\w-]+)\/(test|cli)\b/, (_all, scope: string) => ({ angular: "ng", nestjs: "nest" })[scope] ?? scope)
      .replace(/(?<=.)(@|==).*/, ""),
    ...args.filter((arg, at) => at > 0 || arg !== "--"),
  ]);
};

/** `poetry run`, `bundle exec` and their kin. */
const runInEnvironment: Rule = (call) => {
  call.does("run");
  const valued = "--with --python -p --extra --group --package -n --name --prefix --env-file --project";
  const isModule = call.args[0] === "-m";
  return isModule ? call.exec(["python", ...call.args]) : wrapper({ valued, folder: "--directory" })(call);
};

/** pnpm, Yarn and Bun run a script of that name, or else a program from node_modules. */
const scriptOrProgram = (call: Call): void => {
  const [name, ...args] = call.options({ ordered: true, valued: "--filter -w --workspace" }).operands;
  if (name === undefined) return call.does("run");
  if (!/[./]/.test(name)) runPackageScript(call, name, args);
  if (!isOneOf(name, "test install time watch script env sort fmt prettier"))
    call.exec([name, ...args.filter((arg) => arg !== "--")]);
};

export const nodePackages: Rule = family(
  {
    "install i in ci add remove rm uninstall un update up upgrade dedupe prune link unlink rebuild init create import patch patch-commit set install-test it shrinkwrap":
      changesProject,
    "(none)": runs,
    "publish unpublish deprecate login logout adduser": remote,
    "dist-tag owner access": family({ "ls list get": runs }, { otherwise: remote }),
    "view info show why explain ls list outdated root prefix bin help search doctor licenses query whoami ping diff":
      runs,
    "exec x dlx": runPackage,
    "run run-script": scriptOrProgram,
    "config cache store": settings,
    audit: family({ fix: changesProject }),
    pkg: family({ "set delete fix": changesProject }),
    version: (call) =>
      call.options().operands.length > 0 || call.has("--major --minor --patch") ? writesHere(call) : runs(call),
    pack: writesTo("--pack-destination", "."),
    workspace: (call) => nodePackages(call.withArgs(call.args.slice(1))),
    global: family({ "add remove upgrade": install }),
    npm: (call) => nodePackages(call),
  },
  {
    folder: "--prefix -C --dir --cwd",
    valued: "--filter -F --workspace --loglevel --registry",
    dryRun: "--dry-run --help",
    otherwise: scriptOrProgram,
  },
);

const pipInstall: Rule = (call) => {
  const target = call.options("-t --target --prefix --root -r -e").value("-t --target --prefix --root");
  const environment = call.site.program?.replace(/\/[^/]+$/, "") ?? call.site.variables?.VIRTUAL_ENV;
  const place = target ?? environment;
  if (place) call.write(place);
  else call.does("install");
};

const pip = family(
  {
    "install uninstall sync": pipInstall,
    "download wheel": writesTo("-d --dest -w --wheel-dir", "."),
    compile: tool({ outputs: "-o --output-file" }),
    "config cache": settings,
  },
  { dryRun: "--dry-run" },
);

const makeEnvironment: Rule = (call) =>
  call.write(call.options("-p --python --prompt").operands[0] ?? ".venv", "folder");

const lock = when("--check --locked", runs, changesProject);

export const PACKAGE_MANAGERS: Table = {
  "npm pnpm": (call) =>
    nodePackages(
      call.withArgs(call.name === "npm" ? call.args.map((arg) => (arg === "-w" ? "--workspace" : arg)) : call.args),
    ),
  yarn: (call) =>
    call.options("--cwd").operands.length > 0 || call.has("-v --version -h --help")
      ? nodePackages(call)
      : changesProject(call),
  "npx pnpx bunx uvx": runPackage,
  corepack: family({ "enable disable prepare install": install, "use up": changesProject }, { otherwise: wrapper() }),
  "ncu npm-check-updates": tool({ rewrites: "-u --upgrade" }),
  pip,
  "pip-compile pip-sync": when("-n --dry-run", runs, changesProject),
  "virtualenv venv": makeEnvironment,
  "uv poetry pipenv pdm hatch rye pixi": family(
    {
      run: runInEnvironment,
      "add remove install uninstall update upgrade sync init new": changesProject,
      lock,
      pip,
      venv: makeEnvironment,
      "format fmt": tool({ rewrites: true, unless: "--check --diff" }),
      export: tool({ outputs: "-o --output --output-file" }),
      version: (call) => (call.options().operands.length > 0 ? writesHere(call) : runs(call)),
      "tool python self env": family({
        run: runPackage,
        "install uninstall upgrade update add remove use pin": install,
      }),
      publish: remote,
      cache: settings,
    },
    { folder: "--directory -C", dryRun: "--dry-run" },
  ),
  pipx: family({ run: runPackage, "install uninstall upgrade inject reinstall": install }),
  "conda mamba micromamba": family({
    run: runInEnvironment,
    "install create remove uninstall update upgrade clean": install,
    env: family({ "create update remove": install }),
    "shell.bash shell": () => "",
  }),
  "bundle bundler": family(
    {
      exec: runInEnvironment,
      "(none) install update add remove lock init binstubs clean package cache": changesProject,
      config: settings,
    },
    { dryRun: "-v --version" },
  ),
  gem: family({ "install uninstall update cleanup pristine": install, "push yank": remote }),
  composer: family(
    {
      "install i update u upgrade require remove init create-project dump-autoload dumpautoload bump": changesProject,
      exec: runInEnvironment,
      global: install,
      "run run-script": scriptOrProgram,
    },
    { folder: "-d --working-dir", dryRun: "--dry-run", otherwise: scriptOrProgram },
  ),
  "pod carthage": family({
    "install update bootstrap init deintegrate": changesProject,
    trunk: family({ "push delete deprecate": remote }),
  }),
  "apt apt-get aptitude yum dnf zypper apk brew port snap flatpak choco winget scoop nix-env opam luarocks vcpkg conan sdk":
    family(
      {
        "install reinstall add in remove rm del uninstall purge autoremove update upgrade dist-upgrade full-upgrade link unlink tap cleanup build-dep":
          install,
        "download source": writesHere,
        services: family({ start: does("system"), "stop restart kill": does("kill") }),
        shellenv: () => "",
      },
      { dryRun: "--dry-run --simulate -s" },
    ),
  "dpkg rpm": (call) =>
    call.does(!call.has("-q") && call.has("-i -r -P -U -e --install --remove --purge --configure") ? "install" : "run"),
  pacman: when(/^-(S[yuc]*|R\w*|U)$/, install),
  "cpan cpanm easy_install": install,
  twine: family({ upload: remote }, { dryRun: "--help" }),
};
