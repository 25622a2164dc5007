import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { consumer, copyCheckout, npm, packed } from "../support/package";
import { DIAGNOSIS } from "../support/shop";
import { ROOT, world } from "../support/world";
import { HOSTS, lab } from "./lab";
import { delegate, proving } from "./lab/script";

async function installsNatively(place, folder) {
  place.lend("node");
  const command = join(folder, "node_modules/.bin/away-team");
  expect(await place.run([command, "install", "--target", "claude", "--yes"])).toMatchObject({ code: 0 });
  expect((await place.run([command, "update", "--self"])).err).toContain("with npm, as you did this one");
  expect(JSON.parse(place.read("~/.claude/settings.json")).hooks.PreToolUse[0].hooks[0].command).toBe(place.installed);
  expect(await place.run([place.installed, "doctor"], { env: { PATH: "/usr/bin:/bin" } })).toMatchObject({ code: 0 });
}

test("from npm pack: install points at a native executable, the types hold, and the example runs on each host", async () => {
  const place = world();
  const folder = await consumer(place.top, packed(place.top));
  await installsNatively(place, folder);

  await Bun.write(
    join(folder, "use.ts"),
    'import { createConversation } from "away-team";\ncreateConversation({ host: "codex" }).on("step", (step) => step.tool.trim());\n',
  );
  const tsc = [
    process.execPath,
    join(ROOT, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "use.ts",
  ];
  expect(await place.run(tsc, { cwd: folder })).toMatchObject({ code: 0, out: "" });

  const example = join(folder, "example.mjs");
  cpSync(join(folder, "node_modules/away-team/examples/fix-a-bug.mjs"), example);
  for (const [at, host] of HOSTS.entries()) {
    const shop = await lab(host);
    shop.model.scenario = {
      main: [
        delegate("away-team-investigator", "find"),
        "Gate: Fix it?",
        ({ text }) => (text.includes("yes, do") ? "Fixed." : "Lost."),
      ],
      find: [DIAGNOSIS],
    };
    const { out, err } = await shop.run([at === 0 ? process.execPath : "node", example, "@@main"], {
      input: "yes, do\n",
    });
    expect(out + err).toMatch(/^away-team-investigator is at work\nGate: Fix it\?\nFixed\.\n\d+ tokens\n$/);
  }
});

test("from a git URL: install points at a native executable", async () => {
  const place = world();
  copyCheckout(place.repo);
  place.commit({});
  await installsNatively(place, await consumer(place.top, `git+file://${place.repo}`));
});

test("from a git URL, globally: the command fixes a bug", async () => {
  const source = world();
  copyCheckout(source.repo);
  source.commit({});
  npm(source.top, "install", "--global", "--prefix", source.home, `git+file://${source.repo}`);
  const shop = await lab("codex", { install: false, approve: false });
  shop.lend("away-team", source.path("~/bin/away-team"));
  expect(await shop.run(["away-team", "install", "--target=codex", "--scope=project", "--yes"])).toMatchObject({
    code: 0,
  });
  shop.commit({}, "Add the crew");
  await shop.approve();
  shop.model.scenario = { main: [...proving("away-team"), DIAGNOSIS] };
  expect(await shop.run(["away-team", "fix", "--yes", "@@main"])).toMatchObject({ code: 0 });
  expect(shop.read("src/cart.js")).toContain("at = 0");
});
