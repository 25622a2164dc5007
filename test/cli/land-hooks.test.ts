import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { FIXED, proven } from "../support/proven";
import { descendants, EXECUTABLE, isAlive, lacks, ROOT, until } from "../support/world";

const TOOLS = join(ROOT, "test/hosts/node_modules");
/** Spells out the 2, and fails while ~/no exists. */
const TIDY = 'test ! -e "$HOME/no" && sed -i s/^2$/two/ "$@"\n';

async function withHusky() {
  const files = {
    ".gitignore": "node_modules\n",
    ".husky/pre-commit": "lint-staged\n",
    ".lintstagedrc": '{ "fee": "sh tidy.sh" }',
    "tidy.sh": TIDY,
  };
  const place = await proven({ files });
  place.lend("node");
  mkdirSync(place.path("node_modules/.bin"), { recursive: true });
  symlinkSync(join(TOOLS, ".bin/lint-staged"), place.path("node_modules/.bin/lint-staged"));
  await place.run(["node", join(TOOLS, "husky/bin.js")]);
  return place;
}

async function withPreCommit() {
  const hooks = [
    {
      id: "tidy",
      name: "tidy",
      language: "system",
      entry: "sh -c 'sh tidy.sh fee && git add fee'",
      pass_filenames: false,
    },
  ];
  const config = JSON.stringify({ repos: [{ repo: "local", hooks }] });
  const place = await proven({ files: { ".pre-commit-config.yaml": config, "tidy.sh": TIDY } });
  await place.run(["pre-commit", "install"]);
  return place;
}

test.skipIf(lacks("pre-commit")).each([
  ["husky and lint-staged", withHusky],
  ["pre-commit", withPreCommit],
])("with the real %s, a failure stops the fix, and it lands beside unstaged work", async (_name, prepare) => {
  const place = await prepare();
  const before = place.state();
  place.put("~/no", "");
  expect([(await place.cli("land")).err, place.state()]).toEqual([
    expect.stringContaining("git commit failed"),
    before,
  ]);
  await place.run(["rm", place.path("~/no")]);
  expect(await place.ok("land")).toContain("A commit hook rewrote fee, and that was proven again");
  expect(place.git("show", "HEAD:fee")).toBe(FIXED.replace("2", "two").trim());
  expect([place.read("fee"), place.git("status", "--short")]).toEqual([
    expect.stringMatching(/^fee=5\ntwo.*staged.*unstaged/s),
    "MM fee",
  ]);
  await place.ok("undo");
  expect(place.state()).toEqual(before);
});

test("a hook may add a file, sees the branch's name and none of the user's work", async () => {
  const place = await proven();
  place.hook("pre-commit", "git branch --show-current > CHANGES; git add -A");
  await place.ok(["land", "-m", "Charge it"]);
  expect([place.git("show", "HEAD:CHANGES"), place.read("CHANGES")]).toEqual([
    "away-team/charge-it",
    "away-team/charge-it\n",
  ]);
  expect(place.git("show", "HEAD:fee")).toBe(FIXED.trim());
  await place.ok("undo");
  expect(place.state()).toEqual(place.before);
});

test.each([
  [
    "breaks the fix",
    "pre-commit",
    "sed -i s/fee=5/fee=6/ fee; git add fee",
    /hook rewrote fee.*the patch does not hold/,
  ],
  ["refuses the message", "commit-msg", "echo No way; exit 1", /No way\n.*away-team land \w+ -m "SUBJECT"/],
])("a hook that %s changes nothing", async (_name, name, script, said) => {
  const place = await proven();
  place.hook(name, script);
  expect([(await place.cli("land")).err, place.state()]).toEqual([expect.stringMatching(said), place.before]);
});

test("a hook that cannot run in the copy is an error", async () => {
  const place = await proven({ settings: { "core.hooksPath": "hooks" } });
  place.put("hooks/pre-commit", "#!/bin/sh\n", 0o755);
  expect((await place.cli("land")).err).toMatch(/hooks\/pre-commit cannot run in the copy/);
});

test.skipIf(lacks("ssh-keygen"))(
  "an identity from includeIf, and a signature, come out as they do by hand",
  async () => {
    const place = await proven();
    for (const name of Object.keys(place.env)) if (name.startsWith("GIT_")) delete place.env[name];
    place.put("~/.gitconfig", "[user]\nuseConfigOnly = true\n");
    expect((await place.cli("fix --yes It")).err).toMatch(/does not know who you are.*No model was started/);
    await place.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", place.path("~/key")]);
    place.put("~/signers", `work@example.com ${place.read("~/key.pub")}`);
    place.put(
      "~/work",
      '[user]\nname = Work\nemail = work@example.com\nsigningKey = ~/key\n[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[gpg "ssh"]\nallowedSignersFile = ~/signers\n',
    );
    place.put("~/.gitconfig", `[includeIf "gitdir:${place.repo}/"]\npath = ~/work\n`);
    await place.ok("land");
    expect(place.git("log", "-1", "--format=%an %ce %G?")).toBe("Work work@example.com G");
  },
);

test("a killed land leaves no hook running", async () => {
  const place = await proven();
  place.hook("pre-commit", "sleep 100");
  const landing = place.start([EXECUTABLE, "land"]);
  const sleepers = () =>
    descendants(landing.pid).filter((pid) =>
      /^sleep/.test(Bun.spawnSync(["ps", "-o", "args=", "-p", `${pid}`]).stdout),
    );
  await until(() => sleepers().length > 0);
  const running = descendants(landing.pid);
  landing.kill("SIGKILL");
  await until(() => !running.some(isAlive));
  expect(place.state()).toEqual(place.before);
});
