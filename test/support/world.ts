import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";

export const ROOT = join(import.meta.dir, "../..");
const isWindows = process.platform === "win32";

/** The build under test. The release check points this at a trimmed one. */
export const EXECUTABLE =
  process.env.AWAY_TEAM_EXECUTABLE ?? join(ROOT, "dist/bin", isWindows ? "away-team.exe" : "away-team");

/** Codex's sandbox treats /tmp as writable, so scratch homes go elsewhere. */
export const SCRATCH = realpathSync(existsSync("/var/tmp") ? "/var/tmp" : tmpdir());

/** Whether to skip a test that needs these programs. */
export const lacks = (...programs) => !process.env.AWAY_TEAM_ALL_TESTS && programs.some((name) => !Bun.which(name));

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await Bun.sleep(25))
    if (Date.now() > deadline) throw new Error(`Still false: ${condition}`);
}

const processes = () =>
  Bun.spawnSync(["ps", "-A", "-o", "pid=,ppid=,stat="])
    .stdout.toString()
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/));

export const isAlive = (pid) => processes().some(([each, , state]) => Number(each) === pid && !state.startsWith("Z"));

export const descendants = (pid, all = processes()) =>
  all
    .filter(([, parent]) => Number(parent) === pid)
    .flatMap(([child]) => [Number(child), ...descendants(Number(child), all)]);

const chores = [];
export const atCleanUp = (chore) => chores.push(chore);
export async function cleanUp() {
  for (const chore of chores.splice(0).reverse()) if (!process.env.AWAY_TEAM_KEEP) await chore();
}

/** A scratch home, a git repository and an empty environment. Paths are from the repository, or from `~/`. */
export function world({ home: homeName = "home", files = {}, env: extra = {}, isOpen = true } = {}) {
  const top = mkdtempSync(join(SCRATCH, "away-team-test-"));
  atCleanUp(() => rmSync(top, { recursive: true, force: true }));
  const [home, repo, temp, bin] = [homeName, "shop", "tmp", "bin"].map((name) => join(top, name));
  for (const folder of [home, repo, temp, bin]) mkdirSync(folder);
  const system = isWindows
    ? [dirname(Bun.which("git")), join(process.env.SystemRoot, "System32")]
    : ["/usr/bin", "/bin"];
  const identity = {
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.com",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.com",
  };
  const windows = isWindows ? { USERPROFILE: home, TEMP: temp, SystemRoot: process.env.SystemRoot } : {};
  const env = {
    HOME: home,
    PATH: [bin, ...system].join(delimiter),
    TMPDIR: temp,
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    // Many tests count runs in a file of their own, so the fence lets them use the home folder. test/cli/fence.test.ts does not.
    ...(isOpen && { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "away-team.fenceAllow", GIT_CONFIG_VALUE_0: home }),
    ...identity,
    ...windows,
    ...extra,
  };
  const path = (name) => (name.startsWith("~/") ? join(home, name.slice(2)) : resolve(repo, name));

  const start = (argv, { input, cwd = repo, env: more = {}, ...options } = {}) =>
    Bun.spawn(argv, {
      cwd,
      env: { ...env, ...more },
      stdin: input === undefined ? "ignore" : Buffer.from(input),
      stderr: "pipe",
      timeout: 150_000,
      ...options,
    });

  async function run(argv, options) {
    const child = start(argv, options);
    const [out, err, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { out, err, code };
  }

  const self = {
    ...{ top, home, repo, temp, bin, env, path, start, run },
    installed: join(home, ".local/share/away-team/bin/away-team"),
    has: (name) => existsSync(path(name)),
    read: (name) => readFileSync(path(name), "utf8"),
    put(name, content, mode) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(
        path(name),
        typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2),
      );
      if (mode) chmodSync(path(name), mode);
      return path(name);
    },
    /** Puts one of this machine's programs on the scratch PATH. */
    lend: (name, from = Bun.which(name)) => existsSync(join(bin, name)) || symlinkSync(from, join(bin, name)),
    standIn: (name, script) => self.put(join(bin, name), `#!/bin/sh\n${script}\n`, 0o755),
    git(...args) {
      const result = Bun.spawnSync(["git", ...args], { cwd: repo, env });
      if (!result.success) throw new Error(`git ${args.join(" ")}: ${result.stderr}`);
      return result.stdout.toString().trimEnd();
    },
    commit(changed, message = "Change") {
      for (const [name, content] of Object.entries(changed)) self.put(name, content);
      self.git("add", "-A");
      self.git("commit", "-q", "--allow-empty", "-m", message);
    },
    /** Runs away-team. A string is split at its spaces. */
    cli: (args, options) => run([EXECUTABLE, ...(typeof args === "string" ? args.split(" ") : args)], options),
    async ok(args, options) {
      const result = await self.cli(args, options);
      if (result.code !== 0)
        throw new Error(`away-team ${args} exited with ${result.code}:\n${result.out}${result.err}`);
      return result.out;
    },
    json: async (args, options) =>
      JSON.parse((await self.cli([...(typeof args === "string" ? args.split(" ") : args), "--json"], options)).out),
    /** Every file, link and folder below a folder, with its mode and content. */
    snapshot(folder = home) {
      const describe = (file) => {
        const stat = lstatSync(file);
        if (stat.isSymbolicLink()) return `-> ${readlinkSync(file)}`;
        if (!stat.isFile()) return `${stat.mode.toString(8)} `;
        return `${stat.mode.toString(8)} ${stat.size > 1e6 ? stat.size : readFileSync(file, "latin1")}`;
      };
      const names = readdirSync(folder, { recursive: true }).filter((name) => !/^\.git($|[\\/])/.test(name));
      return Object.fromEntries(names.sort().map((name) => [name, describe(join(folder, name))]));
    },
  };
  self.git("init", "-q", "-b", "main");
  self.commit(files, "Start");
  return self;
}
