import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { specialistRun } from "../support/hook";
import { BLOCKED, DIAGNOSIS, SHOP } from "../support/shop";
import { world } from "../support/world";

const filesAt = (paths) => Object.fromEntries(paths.split(" ").map((path) => [path, "x\n"]));
const MONOREPO = {
  ...filesAt(
    "apps/site/a.ts apps/site/b.ts apps/gate/a.ts apps/gate/b.ts packages/money/a.ts infra/main.tf e2e/a.spec.ts docs/a.md README.md",
  ),
  "apps/site/package.json": { dependencies: { react: "1" } },
  "apps/gate/package.json": { dependencies: { fastify: "1" }, devDependencies: { react: "1" } },
  "packages/money/package.json": {},
};

/** The paths that each member of a written crew owns. */
async function rosterOf(files, flags = []) {
  const place = world({ files });
  await place.ok(["crew", "new", "shop", "--target", "claude", "--yes", ...flags]);
  const { roles } = JSON.parse(place.read(".away-team/roster.json"));
  return Object.fromEntries(
    Object.values(roles).flatMap(({ name, writes }) =>
      writes ? [[name.replace(/^away-team-(shop-)?/, ""), writes]] : [],
    ),
  );
}

test("crew new reads a monorepo's manifests", async () => {
  expect(await rosterOf(MONOREPO)).toMatchObject({
    frontend: ["apps/site/**", "e2e/**"],
    backend: ["apps/gate/**", "e2e/**"],
    library: ["packages/**", "e2e/**"],
    tester: ["e2e/**"],
    infra: ["infra/**", "e2e/**"],
  });
});

test("crew new goes into a Maven tree", async () => {
  const files = filesAt(
    "pom.xml src/main/java/com/shop/controllers/A.java src/main/java/com/shop/models/A.java src/main/java/com/shop/App.java src/test/java/ATest.java",
  );
  expect(await rosterOf(files)).toMatchObject({
    backend: ["src/main/java/com/shop/controllers/**", "src/test/**"],
    data: ["src/main/java/com/shop/models/**", "src/test/**"],
    tester: ["src/test/**"],
  });
});

test("a small project still gets three members, and a member may have its own name", async () => {
  expect(Object.keys(await rosterOf(SHOP))).toEqual(["library", "tester", "docs"]);
  expect(await rosterOf(SHOP, ["--roles", "Backend=Ada,tester,architect"])).toEqual({
    ada: ["src/**", "package.json", "test/**"],
    tester: ["test/**"],
  });
});

test("crew new writes nothing without a confirmation, and a hint stays text", async () => {
  const place = world({ files: SHOP });
  expect((await place.cli("crew new shop")).code).toBe(2);
  expect(place.has(".away-team")).toBe(false);
  await place.ok(["crew", "new", "shop", "--yes", "--hint", "a: b\nlead: {{x}} # react"]);
  expect((await place.json("crew list")).crews.at(-1)).toMatchObject({
    description: "a: b lead: {{x}} # react",
    members: expect.arrayContaining(["away-team-shop-frontend"]),
  });
  expect((await place.json("crew roles --search DATABASE")).roles.map(({ name }) => name)).toEqual(["data"]);
});

test("an agent that two crews share stays until neither wants it, and parking loses nothing", async () => {
  const place = world();
  const has = (name) => place.has(`~/.claude/agents/away-team-${name}.md`);
  await place.ok("install --target claude --yes");
  expect(has("scout")).toBe(false);
  await place.ok("crew enable engineering --yes");
  const enabled = place.snapshot(place.path("~/.claude/agents"));
  await place.ok("crew disable Bug --yes");
  expect([has("investigator"), has("basher")]).toEqual([true, false]);
  expect((await place.json("crew list")).crews[0]).toMatchObject({ name: "bug", state: "parked" });
  await place.ok("crew enable bug --yes");
  expect(place.snapshot(place.path("~/.claude/agents"))).toEqual(enabled);
  for (const verb of ["enable", "disable", "remove", "health"])
    expect((await place.cli(`crew ${verb} nope`)).err).toContain("There is no crew named nope");
});

async function traced(runs) {
  const place = world({ files: SHOP });
  await place.ok("install --target claude --yes");
  for (const [agent, report, count] of runs)
    for (let at = 0; at < count; at++) {
      const { stopped, stopAgain } = await specialistRun(place, `away-team-${agent}`, report);
      if (stopped) for (const _retry of [1, 2]) await stopAgain();
    }
  return place;
}

test("health goes by what was delivered, and tune changes only instructions", async () => {
  const place = await traced([
    ["investigator", DIAGNOSIS, 4],
    ["investigator", BLOCKED, 1],
    ["basher", "Done!", 4],
    ["basher", BLOCKED, 1],
    ["mapper", BLOCKED, 1],
  ]);
  const states = (await place.json("crew health")).agents.map(({ agent, state }) => `${agent.slice(10)} ${state}`);
  expect(states).toEqual([
    "mapper too little data",
    "investigator green",
    "basher red",
    "pr-writer idle",
    "reviewer idle",
  ]);
  const { agent, evidence, instructions } = await place.json("crew tune");
  expect([agent, evidence.failures[0].count]).toEqual(["away-team-basher", 4]);

  place.put("~/new.md", `---\naccess: publish\n---\n${instructions}`);
  expect((await place.cli(`crew tune basher --apply ${place.path("~/new.md")} --yes`)).err).toContain(
    "instructions only",
  );
  place.put("~/new.md", `${instructions}\nAlways report.\n`);
  expect(await place.ok(`crew tune basher --apply ${place.path("~/new.md")} --yes`)).toContain("+Always report.");
  await place.ok("install --scope project --target claude --yes");
  expect(place.read(".claude/agents/away-team-basher.md")).toContain("Always report.");
});

test.each([
  ["", true],
  [" --purge", false],
])("remove%s takes the trace away", async (flag, isArchived) => {
  const place = await traced([["investigator", DIAGNOSIS, 2]]);
  await place.ok(`crew remove bug --yes${flag}`);
  expect((await place.json("crew health")).agents).toEqual([]);
  expect(Object.keys(place.snapshot()).some((path) => /archive.*trace\.jsonl/.test(path))).toBe(isArchived);
});

async function exported() {
  const source = world({ files: SHOP });
  await source.ok("crew new shop --yes");
  source.put(".away-team/memory/team.md", `- The deploy key is ghp_${"a1B2".repeat(9)}\n`);
  const said = await source.ok("crew export --out team.json");
  return { said, snapshot: JSON.parse(source.read("team.json")) };
}

test("an export is redacted and says so; its import shows access, and leaves a working crew", async () => {
  const { said, snapshot } = await exported();
  expect([said.includes("1 secret redacted"), JSON.stringify(snapshot).includes("a1B2")]).toEqual([true, false]);
  const place = world({ files: { ...SHOP, "team.json": snapshot } });
  expect(await place.ok("crew import team.json --target claude --yes")).toMatch(
    /shop-library +create +edit +src\/\*\*/,
  );
  expect(place.has(".claude/agents/away-team-shop-library.md")).toBe(true);
  await place.ok("update --check");

  const file = ".away-team/agents/away-team-shop-docs.md";
  place.put(file, `${place.read(file)}My own line.\n`);
  expect((await place.cli("crew import team.json --yes")).err).toContain("--force");
  await place.ok("crew import team.json --yes --force");
  expect(JSON.stringify(place.snapshot())).toContain("My own line.");
  expect((await place.json("memory show")).total).toBe(1);
  place.put(
    ".away-team/crews/shop.yaml",
    place.read(".away-team/crews/shop.yaml").replace(/made-with: .*/, "made-with: 0.0.1"),
  );
  expect(await place.ok("status")).toContain("shop, made with 0.0.1");
  await place.ok("crew remove shop --yes");
  expect([place.has(file), place.has(".claude/agents/away-team-shop-library.md")]).toEqual([false, false]);
});

test("a snapshot is untrusted", async () => {
  const { snapshot } = await exported();
  const text = JSON.stringify(snapshot);
  const hostile = [
    [text.replaceAll("away-team-shop-docs", "../../away-team-x"), "must be away-team-NAME"],
    [text.replace("src/**", "../**"), "inside the repository"],
    [text.replace('"owner":"team"', '"owner":"../x"'), "owner"],
    [text.replaceAll("away-team-shop-docs", "away-team-investigator"), "may not raise"],
    [text.replace("{{> member}}", "{{> nothing}}"), "nothing"],
    [text.replace('"version":1', '"version":2'), "newer away-team"],
    ["[]", "not an away-team snapshot"],
    [text + " ".repeat(20_000_000), "over the limit"],
  ];
  const place = world();
  for (const [content, message] of hostile) {
    const result = await place.cli(["crew", "import", place.put("~/team.json", content), "--yes", "--force"]);
    expect(result).toMatchObject({ code: 1, err: expect.stringContaining(message) });
  }
  expect(place.snapshot(place.repo)).toEqual({});
});

test("a crew whose file was deleted can still be removed, and none is made in the home folder", async () => {
  const place = world({ files: { ...SHOP, ".away-team/agents/README.md": "Ours.\n" } });
  await place.ok("crew new shop --target claude --yes");
  rmSync(place.path(".away-team/crews/shop.yaml"));
  expect((await place.cli("status")).err).toContain("crew remove shop");
  await place.ok("crew remove shop --yes");
  expect(place.has(".claude/agents/away-team-shop.md")).toBe(false);
  expect((await place.cli("crew new shop --yes", { cwd: place.home })).err).toContain("your home folder");
});

test("in a monorepo each package has the role of what it is, not of what the workspace lists", async () => {
  const code = (folder) =>
    Object.fromEntries(["a", "b", "c"].map((name) => [`${folder}/src/${name}.ts`, "export {};"]));
  const packages = {
    "clients/client": { dependencies: { expo: "1", react: "1" } },
    "clients/shop": { dependencies: { next: "1" } },
    "services/billing-api": {},
    "packages/money": { keywords: ["react"], scripts: { demo: "expo start" } },
    www: { dependencies: { "@docusaurus/core": "1", react: "1" } },
  };
  const files = Object.entries(packages).map(([folder, manifest]) => ({
    ...code(folder),
    [`${folder}/package.json`]: manifest,
  }));
  const root = { "package.json": { workspaces: ["*/*"], dependencies: { electron: "1" } }, ...code("shared") };
  const place = world({ files: Object.assign(root, ...files) });
  const table = await place.ok("crew new x --dry-run --yes");
  for (const row of [
    /mobile .*clients\/client/,
    /frontend .*clients\/shop/,
    /backend .*services/,
    /library .*packages.*shared/,
    /docs .*www/,
  ])
    expect(table).toMatch(row);
});

test("one person parks a team's crew, and no committed file changes", async () => {
  const place = world({ files: { "src/a.js": "", "README.md": "", LICENSE: "", ".github/FUNDING.yml": "" } });
  await place.ok("crew new shop --target claude --yes");
  place.commit({});
  await place.ok("crew disable shop");
  expect(place.git("status", "--porcelain")).toBe("");
  expect(place.read(".claude/settings.local.json")).toContain("Agent(away-team-shop-docs)");
  expect((await place.cli("run --crew shop hello")).err).toContain("not installed");
  await place.ok("crew enable shop");
  expect([place.git("status", "--porcelain"), place.has(".claude/settings.local.json")]).toEqual(["", false]);
});

test("a new crew leaves no tracked file without an owner, and the owner of code may edit its tests", async () => {
  const names = ["index.js", "test/a.js", "Readme.md", "LICENSE", "yarn.lock", ".github/FUNDING.yml", "logo/a.png"];
  const place = world({ files: Object.fromEntries(names.map((name) => [name, ""])) });
  await place.ok("crew new lib --target claude --yes");
  const { roles } = JSON.parse(place.read(".away-team/roster.json"));
  const ownersOf = (path) =>
    Object.values(roles).flatMap(({ name, writes = [] }) =>
      writes.some((glob) => new Bun.Glob(glob).match(path)) ? name : [],
    );
  expect(names.filter((name) => ownersOf(name).length === 0)).toEqual([]);
  expect(ownersOf("Readme.md")).toEqual(["away-team-lib-docs"]);
  expect(ownersOf("test/a.js")).toEqual(expect.arrayContaining(ownersOf("index.js")));
});
