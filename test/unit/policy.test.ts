import { afterAll, expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UNKNOWN } from "../../src/access/effects";
import { objectTo } from "../../src/access/policy";
import { Zones } from "../../src/access/zones";
import { SCRATCH } from "../support/world";

const top = mkdtempSync(join(SCRATCH, "away-team-policy-"));
afterAll(() => rmSync(top, { recursive: true }));
const machine = { home: "/home/dev", cwd: top, env: { TMPDIR: `${top}/tmp` }, platform: "linux" };
const [root, other] = [`${top}/shop`, `${top}/other`];
const zones = new Zones([root, other], machine.env.TMPDIR, machine.home, machine);
const FILES = {
  "shop/.gitignore": "secret.env\nkeys/\n",
  "shop/secret.env": "",
  "shop/keys/a.pem": "",
  "shop/docs/draft.md": "",
  "shop/src/a.js": "",
  [`${zones.scratches}/records/theirs/lease`]: '{"run":"their-run"}',
  [`${zones.scratches}/records/self/lease`]: '{"run":"self"}',
};
for (const [name, text] of Object.entries(FILES)) {
  const path = name.startsWith("/") ? name : join(top, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
symlinkSync("/srv", `${root}/link`);
Bun.spawnSync(["git", "init", "-q", root]);

const at = (path) => (path.startsWith("/") || path.startsWith(UNKNOWN) ? path : join(root, path));
const inScratch = (id, path = "src/a.js") => `${zones.scratches}/scratch/${id}/shop/${path}`;
const write = (path, how = "file") => ({ kind: "write", path: at(path), how });
const remove = (path) => write(path, "remove");
const git = (action, paths = [], folder = ".") => ({ kind: "git", action, folder: at(folder), paths: paths.map(at) });
const action = (name, folder) => ({ kind: "action", action: name, folder });

const WORK = { changed: ["docs/draft.md", "notes.txt"], staged: [] };
const workplace = (more) => ({ holder: "crew", scratch: () => "/copy", hidesDatabase: () => false, ...more });

/** The denial's subject and reason, or undefined. Every denial must also say what to do instead. */
function verdictOn(effect, { access = "edit", work = WORK, ...actor }) {
  const userWork = (checkout) => (checkout === root ? (work ?? undefined) : { changed: [], staged: [] });
  const denial = objectTo({ by: "cmd", ...effect }, { actor: { name: "ada", access, ...actor }, zones, userWork });
  if (!denial) return undefined;
  expect(denial.instead).toMatch(/^[A-Z].{10,}\.$/);
  expect(denial.instead).not.toContain(". .");
  return `${denial.what.replace("`cmd` ", "")}: ${denial.why}`;
}

const LOOK = { access: "look" };
const PROBE = { access: "probe" };
const OWNER = { writes: ["src/**", "web/app/**"] };
const SETUP = "that is the crew's own setup";
const OUTSIDE = "that is outside the repository";
const DESTROYS = "that would destroy the user's uncommitted work";
const TAKES = "that would take the user's uncommitted work with it";
const OWN_PATHS = "ada may write only src/**, web/app/**";
const OURS_ALONE = "only the executable keeps scratches and proofs";

test.each([
  [write("/dev/null"), LOOK, undefined],
  [write("/tmp/a"), LOOK, "writes /tmp/a: ada has look access"],
  [write("/tmp/a"), PROBE, undefined],
  [write("src/a.js"), PROBE, "writes src/a.js: ada has probe access"],
  [remove("src/a.js"), LOOK, "removes src/a.js: ada has look access"],
  [write(".", "tree"), PROBE, "writes files in the repository: ada has probe access"],
  [write(UNKNOWN), PROBE, "writes a path that is not known until it runs: ada has probe access"],
  [write(`src/${UNKNOWN}.js`), PROBE, "writes src/….js: ada has probe access"],
  [write(top, "tree"), PROBE, `writes ${top}: ada has probe access`],
  [remove(top), PROBE, `removes ${top}: ada has probe access`],
  [write(top, "folder"), PROBE, undefined],
  [write("src/a.js"), {}, undefined],
  [write(inScratch("free")), PROBE, undefined],
  [write(inScratch("free")), LOOK, `writes ${inScratch("free")}: ada has look access`],
  [write(inScratch("theirs")), PROBE, `changes ${inScratch("theirs")}: that is another run's scratch`],
  [write(inScratch("theirs")), { run: "their-run" }, undefined],
  [write(inScratch("theirs")), { workplace: workplace({ holder: "their-run" }) }, undefined],
  [write(inScratch("self")), PROBE, undefined],
  [write(`${zones.scratches}/proofs/scratch/a/b`), {}, `changes ${zones.scratches}/proofs/scratch/a/b: ${OURS_ALONE}`],
  [write(inScratch("free")), OWNER, undefined],
  [write(inScratch("free", "web"), "folder"), OWNER, undefined],
  [write(inScratch("free", "web")), OWNER, `changes web: ${OWN_PATHS}`],
  [write(inScratch("free", ""), "tree"), OWNER, `changes .: ${OWN_PATHS}`],
  [write("web", "folder"), OWNER, undefined],
  [write("we", "folder"), OWNER, `changes we: ${OWN_PATHS}`],
  [write("web"), OWNER, `changes web: ${OWN_PATHS}`],
  [write("/home/dev/.npm/a"), { writes: ["**"] }, "changes /home/dev/.npm/a: ada may write only **"],
  [write("/home/dev/.config/away-team/config.yaml"), {}, `writes /home/dev/.config/away-team/config.yaml: ${SETUP}`],
  [write(".claude/settings.json"), {}, `writes .claude/settings.json: ${SETUP}`],
  [write(".opencode/plugins/away-team.js"), {}, `writes .opencode/plugins/away-team.js: ${SETUP}`],
  [write("opencode.jsonc"), {}, `writes opencode.jsonc: ${SETUP}`],
  [remove(".codex"), {}, `removes .codex: ${SETUP}`],
  [write(".codex", "folder"), {}, undefined],
  [write(".away-team/memory/team.md"), {}, undefined],
  [write("/srv/a"), {}, `writes /srv/a: ${OUTSIDE}`],
  [write("link"), {}, `writes /srv: ${OUTSIDE}`],
  [remove("link"), {}, undefined],
  ...[".cache", ".m2/repository/a", ".virtualenvs/a", ".venv/a", ".venvs/a", "go/pkg/a"].map((path) => [
    write(`/srv/${path}`),
    {},
    undefined,
  ]),
  [write("/srv/.cached"), {}, `writes /srv/.cached: ${OUTSIDE}`],
  [remove("/srv/.cache"), {}, `removes /srv/.cache: ${OUTSIDE}`],
  [write("src/a.js"), { workplace: workplace() }, "writes src/a.js: the checkout is the user's"],
  [write("/srv/.cache"), { workplace: workplace() }, undefined],
  [write("src/a.js"), { workplace: workplace({ scratch: () => undefined }) }, undefined],
  [remove("."), { work: null }, `removes files in the repository: ${DESTROYS}`],
  ...["*", ".git", ".git/refs/heads"].map((path) => [remove(path), { work: null }, `removes ${path}: ${DESTROYS}`]),
  [remove(top), {}, `removes ${top}: ${DESTROYS}`],
  ...["docs", "docs/draft.md", "docs/*.md", "notes.txt/a"].map((path) => [
    remove(path),
    {},
    `removes ${path}: ${DESTROYS}`,
  ]),
  ...["src/a.js", ".github/a", "a.git"].map((path) => [remove(path), {}, undefined]),
  [remove("docs"), { work: null }, undefined],
  [remove(`${other}/docs`), {}, undefined],
  [write("docs/draft.md"), {}, undefined],
  [write("secret.env"), {}, "writes secret.env: git ignores secret.env, and cannot bring it back"],
  [remove("keys"), { work: null }, "removes keys: git ignores keys, and cannot bring it back"],
  [write("secret.env", "tree"), {}, undefined],
  [remove("secret.env"), { work: { ...WORK, since: 1 } }, undefined],
])("write %#: %j", (effect, actor, verdict) => expect(verdictOn(effect, actor)).toBe(verdict));

const STAGED = { work: { ...WORK, staged: ["ready.js"] } };
const UNNAMED = `stages files that you did not name: ${TAKES}`;

test.each([
  [git("discard", [], "/tmp/clone"), PROBE, undefined],
  [git("discard", [], "/tmp/clone"), LOOK, "changes the repository: ada has look access"],
  [git("discard", [], top), PROBE, undefined],
  [git("discard", [], inScratch("free")), PROBE, undefined],
  [git("discard", [], inScratch("free")), LOOK, "changes the repository: ada has look access"],
  [git("commit", [], inScratch("theirs")), {}, `changes ${inScratch("theirs")}: that is another run's scratch`],
  [git("history"), PROBE, "changes the repository: ada has probe access"],
  [git("history"), {}, undefined],
  [git("history"), { workplace: workplace() }, "changes the repository: the checkout is the user's"],
  [git("discard"), {}, `discards changes: ${TAKES}`],
  [git("restore", ["src/a.js", "docs/draft.md"]), {}, `discards changes: ${TAKES}`],
  [git("restore", ["."]), {}, `discards changes: ${TAKES}`],
  [git("restore", ["src/a.js"]), {}, undefined],
  [git("restore", ["src/a.js"]), { work: null }, `discards changes: ${TAKES}`],
  [git("stage-all"), {}, UNNAMED],
  [git("stage", ["src", "docs"]), {}, UNNAMED],
  [git("stage", ["src", "gone.js"]), {}, undefined],
  [git("stage", ["link"]), OWNER, `changes link: ${OWN_PATHS}`],
  [git("history", [], "/srv/theirs"), {}, `changes /srv/theirs: ${OUTSIDE}`],
  [git("history", [], "/home/dev/.config/away-team"), {}, `changes /home/dev/.config/away-team: ${OUTSIDE}`],
  [git("stage", ["docs/draft.md"]), {}, "takes all of docs/draft.md: the user has unfinished work in that file"],
  [git("commit", ["docs/draft.md"]), {}, "takes all of docs/draft.md: the user has unfinished work in that file"],
  [git("history", ["docs/draft.md"]), {}, undefined],
  [git("stage", ["src/a.js"]), { work: null }, undefined],
  [git("commit"), STAGED, "would also commit ready.js: the user staged that"],
  [git("commit", ["src/a.js"]), STAGED, undefined],
  [git("history"), STAGED, undefined],
  [git("commit"), { work: null }, undefined],
  [git("commit", ["src/a.js", "web"]), OWNER, `changes web: ${OWN_PATHS}`],
])("git %#: %j", (effect, actor, verdict) => expect(verdictOn(effect, actor)).toBe(verdict));

const LEVELS = ["look", "probe", "edit", "publish"];

test.each([
  ["run", "probe"],
  ["install", "edit"],
  ["system", "edit"],
  ["push", "publish"],
  ["pull-request", "publish"],
  ..."machine destroy kill force-push merge remote setup user-only unreadable forbidden host-forbidden"
    .split(" ")
    .map((name) => [name, "none"]),
])("the least access for %s is %s", (name, least) => {
  const from = least === "none" ? LEVELS.length : LEVELS.indexOf(least);
  const reasonAt = (access) => (least === "none" ? "no crew agent may do that" : `ada has ${access} access`);
  const wanted = LEVELS.map((access, level) =>
    level < from ? expect.stringMatching(`^[a-z][^:]{4,}: ${reasonAt(access)}$`) : undefined,
  );
  expect(LEVELS.map((access) => verdictOn(action(name), { access }))).toEqual(wanted);
});

const HIDDEN = { workplace: workplace({ hidesDatabase: () => true }) };
const ONLY_LEAD = "commits a patch: only a lead may do that, in a run that may edit";

test.each([
  [
    action("run", root),
    HIDDEN,
    "runs code in the checkout: its settings name a database that the user has not opened to tests",
  ],
  [action("run", root), { workplace: workplace() }, undefined],
  [action("run", top), HIDDEN, undefined],
  [action("run"), HIDDEN, undefined],
  [action("install", root), HIDDEN, undefined],
  [{ ...action("run", root), by: "away-team check" }, HIDDEN, undefined],
  [{ kind: "land" }, { ...LOOK, lands: true }, undefined],
  [{ kind: "land" }, { access: "publish" }, ONLY_LEAD],
  [{ kind: "land", publishes: true }, { access: "publish" }, undefined],
  [{ kind: "land", publishes: true }, {}, ONLY_LEAD],
  [{ ...write("a"), by: "a redirect" }, LOOK, "a redirect writes a: ada has look access"],
])("action %#: %j", (effect, actor, verdict) => expect(verdictOn(effect, actor)).toBe(verdict));

test.each([
  [write("a"), "look", "hand the change to an agent"],
  [write("a"), "probe", "Work in your scratch"],
  [git("history"), "look", "Hand it to an agent"],
  [git("history"), "probe", "git show"],
])("the way out of %j at %s access", (effect, access, advice) => {
  expect(objectTo({ by: "cmd", ...effect }, { actor: { access }, zones }).instead).toContain(advice);
});

// A project's own checks may change the repository, so they are refused only for what lies outside it.
test.each([
  [write("/etc/hosts"), true],
  [write("/home/dev/.claude/notes.md"), true],
  [git("history", [], "/srv/repo"), true],
  [write(".claude/settings.json"), false],
])("whether the denial of %j is about something outside the repository", (effect, isOutside) => {
  const standing = { actor: { access: "edit" }, zones, userWork: () => undefined };
  expect(objectTo({ by: "cmd", ...effect }, standing).isOutside).toBe(isOutside);
});
