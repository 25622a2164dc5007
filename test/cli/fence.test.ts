import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { prying } from "../support/prying";
import { atCleanUp, lacks, world } from "../support/world";

/** A scratch made by hand, with the fee mended. `before` is what its test does first. */
async function mended(place, before = "") {
  const { id, path } = await place.json("scratch");
  place.put(join(path, "fee.sh"), "echo 5\n");
  place.put(join(path, "test/fee.sh"), `${before}\n[ "$(sh fee.sh)" = 5 ]`);
  return { path, verify: () => place.cli(`verify --repeat 1 --in ${id} -- sh test/fee.sh`) };
}

const shop = (files = {}, env = {}) => world({ isOpen: false, env, files: { "fee.sh": "echo 0\n", ...files } });

describe.skipIf(lacks("bwrap"))("behind the fence", () => {
  test("a test and a hook reach no login and no key, and write nothing outside", async () => {
    const place = shop({}, { ANTHROPIC_API_KEY: "dummy-key" });
    const { script, left } = prying(place);
    place.commit({ "pry.sh": script });
    place.put(".git/hooks/commit-msg", '#!/bin/sh\nsh pry.sh hook >> "$1"\n', 0o755);
    const { verify } = await mended(place, 'sh pry.sh test | grep -F "[ listener ]" || exit 3');
    expect((await verify()).out).toContain("Verified");
    await place.ok("land");
    expect([place.git("log", "-1", "--format=%b"), left()]).toEqual([
      expect.stringContaining("hook reached [ listener ]"),
      [],
    ]);
  });

  test("a refusal names the setting that allows it, and that setting does", async () => {
    const place = shop();
    const data = place.put("~/data/rates", "1");
    const { verify } = await mended(place, `cat ${data} || exit 1`);
    const { out, err } = await verify();
    expect(out + err).toContain(`the fence hid ${data} from it; \`git config --add away-team.fenceAllow ${data}\``);
    place.git("config", "--add", "away-team.fenceAllow", "~/data");
    expect((await verify()).out).toContain("Verified");
  });

  test("a cache that a variable names may be written before it exists", async () => {
    const place = shop();
    const cache = place.path("~/build-cache");
    const { verify } = await mended(place, `touch ${cache}/new`);
    place.env.GOCACHE = cache;
    expect((await verify()).out).toContain("Verified");
    expect(place.has("~/build-cache/new")).toBe(true);
  });

  test("a suite may write its caches and temp files, and read through a link that it cannot delete through", async () => {
    const place = shop({ ".gitignore": "uploads\n" });
    place.put("~/.cache/tool/old", "");
    place.put("~/uploads/photo", "kept");
    symlinkSync(place.path("~/uploads"), place.path("uploads"));
    const steps =
      "set -e; touch ~/.cache/tool/new $(mktemp) /tmp/own; grep -q kept uploads/photo; rm -f uploads/* 2>&- || true";
    expect((await (await mended(place, steps)).verify()).out).toContain("Verified");
    expect([place.has("~/.cache/tool/new"), place.read("~/uploads/photo")]).toEqual([true, "kept"]);
  });

  test("a script in the temp folder that --compare names is carried along", async () => {
    const place = shop();
    const { path } = await mended(place);
    const script = place.put(`${place.temp}/inputs.sh`, "echo fee $(sh fee.sh)");
    expect(await place.ok(["verify", "--compare", `sh ${script}`, "--", "sh", "test/fee.sh"], { cwd: path })).toMatch(
      /fee 0.*fee 5/s,
    );
  });

  test("a test that would use the checkout's running server gets a loopback of its own", async () => {
    const server =
      'require("http").createServer((_, r) => r.end(require("child_process").execSync("sh fee.sh"))).listen(+process.argv[2], "127.0.0.1", function () { console.log(this.address().port); });';
    const place = shop({ "server.cjs": server });
    place.lend("node");
    const own = place.start(["node", "server.cjs", "0"]);
    atCleanUp(() => own.kill());
    const port = Number.parseInt(Buffer.from((await own.stdout.getReader().read()).value).toString(), 10);
    const ask = `curl -s 127.0.0.1:${port}`;
    const reusing = `${ask} || { node server.cjs ${port} >/dev/null & until ${ask}; do sleep 0.1; done; }\n[ "$(${ask})" = 5 ]; exit`;
    expect((await (await mended(place, reusing)).verify()).out).toContain("Verified");
  });
});

async function doctor(place) {
  await place.ok("install --target claude --yes");
  return (await place.cli("doctor")).out.replace(/\s+/g, " ");
}

test("where the sandbox does not work, doctor says so, and a link that leads out is asked about", async () => {
  const place = shop({ ".gitignore": "uploads\n" });
  place.standIn("bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
  place.put("~/uploads/photo", "kept");
  symlinkSync(place.path("~/uploads"), place.path("uploads"));
  expect(await doctor(place)).toMatch(/does not work here.*user namespaces/s);
  await (await mended(place, "rm -f uploads/*")).verify();
  expect(place.read("~/uploads/photo")).toBe("kept");
});

test("a sandbox that lets everything through is no fence", async () => {
  const place = shop();
  place.standIn("bwrap", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"');
  expect(await doctor(place)).toContain("let a write or a read through");
});
