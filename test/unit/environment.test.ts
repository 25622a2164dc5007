import { expect, test } from "bun:test";
import { refusalIn } from "../../src/fence/refusals";
import { seatbeltArguments } from "../../src/fence/seatbelt";
import { fencedLine } from "../../src/fence/shell";
import { isVisible, resolvedAreas, wallsOf } from "../../src/fence/walls";
import { withText } from "../../src/patch/content";
import { databaseQuestion, namesDatabase } from "../../src/scratch/database";
import { linesOfNeeds, needsOf } from "../../src/setup/needs";
import { world } from "../support/world";

const machineOf = (place, env = {}) => ({
  home: place.home,
  cwd: place.repo,
  platform: process.platform,
  env: { ...place.env, ...env },
});

function wallsIn(place, env, more = {}) {
  const machine = machineOf(place, env);
  return wallsOf({
    machine,
    checkout: place.repo,
    own: `${place.top}/own`,
    areas: [],
    allowed: [],
    hasNetwork: true,
    ...more,
  });
}

test.each([
  ["~/.unheard-of/login", false],
  ["~/.cargo/bin/cargo", true],
  ["~/.cargo/credentials.toml", false],
  ["~/.cache/pip/wheel", true],
  ["~/.cache/huggingface/token", false],
  ["~/tools/jdk/lib/modules", true],
  ["~/.local/share/other/secret", false],
  ["~/.netrc", false],
])("behind the fence, %s is seen: %p", (path, isSeen) => {
  const place = world();
  place.put(path, "");
  const { areas } = wallsIn(place, {
    PATH: `${place.path("~/tools/jdk/bin")}:${place.path("~/.local/bin")}:${place.path("~/bin")}`,
  });
  expect(isVisible(place.path(path), resolvedAreas(areas))).toBe(isSeen);
});

test("a registry's settings are seen without their login, but by a download", () => {
  const place = world();
  const path = place.put("~/.npmrc", "registry=https://mirror.example\n//mirror.example/:_authToken=dummy\n");
  const seenBy = (more) =>
    place.read(resolvedAreas(wallsIn(place, {}, more).areas).find((area) => area.path === path).from ?? path);
  expect([seenBy({}), seenBy({ hasRegistryLogins: true })]).toEqual([
    "registry=https://mirror.example\n",
    place.read(path),
  ]);
});

test("a path stays text in the profile of macOS", () => {
  const place = world({ home: 'h") (allow default) ("' });
  const [, profile] = seatbeltArguments(wallsIn(place, {}));
  expect(profile.replace(/"(\\.|[^"\\])*"/g, "").match(/allow default/g)).toHaveLength(1);
});

test.each([
  ["EROFS: read-only file system, open '/opt/app/log'", true, "kept it from writing /opt/app/log"],
  ["ENOENT: no such file, open '/opt/app/absent'", true, undefined],
  ["getaddrinfo EAI_AGAIN example.com", false, "off the network"],
  ["getaddrinfo EAI_AGAIN example.com", true, undefined],
])("the failure %p, with the network %p, is the fence's: %p", (text, hasNetwork, said) => {
  const place = world();
  expect(refusalIn(text, wallsIn(place, {}, { hasNetwork }), place.repo)).toEqual(
    said && expect.stringContaining(said),
  );
});

test.each([
  ["DATABASE_URL=postgres://localhost/shop", true],
  ["DATABASE_URL=postgres://localhost/shop_test", false],
  ["DB=sqlite:////srv/shop.db", true],
  ["STORE=../data/shop.sqlite3", true],
  ["DATABASE_URL=file:./dev.db", false],
  ["# DB_HOST=localhost", false],
])("%p names a database of the user's: %p", (line, names) => expect(namesDatabase(line)).toBe(names));

test("a tracked file is asked about, unless the framework makes its own test database", () => {
  const place = world({ files: { ".env": "DATABASE_URL=postgres://localhost/shop\r\n" } });
  expect(databaseQuestion(place.repo, machineOf(place))).toContain(".env");
  place.put("manage.py", "");
  expect(databaseQuestion(place.repo, machineOf(place))).toBeUndefined();
});

function needsFor(files, changed) {
  const content = (text) => (text === undefined ? null : withText({ mode: "100644", data: "" }, text));
  const patch = Object.entries(changed).map(([path, text]) => ({
    path,
    before: content(files[path]),
    after: content(text),
  }));
  const base = { listed: Object.keys(files), has: (path) => path in files, read: (path) => files[path] ?? "" };
  const needs = needsOf(patch, base, undefined);
  return [linesOfNeeds(needs, base), needs.newPackages];
}

const depending = (dependencies, more = {}) => JSON.stringify({ dependencies, ...more });

test.each([
  ["package-lock.json", "package.json", depending({ a: "1" }), depending({ a: "2", b: "1" }), "npm ci"],
  ["pnpm-lock.yaml", "web/package.json", depending({ a: "1" }), depending({ a: "2", b: "1" }), "pnpm install"],
  ["yarn.lock", "package.json", depending({}), depending({ b: "1" }), "yarn install"],
  [
    "uv.lock",
    "pyproject.toml",
    '[project]\ndependencies = ["a"]',
    '[project]\ndependencies = ["a>2", "B==1"]',
    "uv sync",
  ],
  [
    "poetry.lock",
    "pyproject.toml",
    "[tool.poetry.dependencies]",
    '[tool.poetry.dependencies]\nb = "1"',
    "poetry install",
  ],
  ["requirements.txt", "requirements.txt", "a==1\r\n", "a==1\r\n# why\r\nb==1\r\n", "pip install"],
  ["Cargo.lock", "Cargo.toml", "[dependencies]", '[dependencies]\nb = { version = "1" }', "cargo"],
  ["Gemfile.lock", "Gemfile", "", 'gem "b"', "bundle install"],
  ["composer.lock", "composer.json", "{}", '{"require":{"b":"1"}}', "composer install"],
])("beside %s, a new package in %s is installed and named", (lock, manifest, before, after, line) => {
  expect(needsFor({ [lock]: "", [manifest]: before }, { [manifest]: after })).toEqual([
    [expect.stringContaining(line)],
    ["b"],
  ]);
});

test("a manifest's other changes need no install, and a schema needs its generator", () => {
  const files = {
    "package-lock.json": "",
    "package.json": depending({}, { scripts: { codegen: "make-types" } }),
    "api.graphql": "",
  };
  expect(needsFor(files, { "package.json": depending({}, { version: "2" }) })).toEqual([[], []]);
  expect(needsFor(files, { "api.graphql": "type A" })).toEqual([["npm run codegen"], []]);
});

test("a line is fenced once, and one that only starts like a fenced one is fenced whole", () => {
  const place = world();
  const file = place.put("~/fence.json", { program: "bwrap", walls: wallsIn(place, {}) });
  const fence = (command) => fencedLine(command, "", file, []);
  const once = fence("echo 'it'");
  expect(fence(once)).toBe(once);
  for (const rest of ["; ls", "\nls", "$(ls)", " && ls '"]) expect(fence(once + rest)).not.toBe(once + rest);
});
