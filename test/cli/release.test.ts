import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import manifest from "../../package.json";
import { thisPlatform } from "../../src/release/platforms";
import { toolCall } from "../support/hook";
import { atCleanUp, EXECUTABLE, lacks, ROOT, SCRATCH, world } from "../support/world";

describe.skipIf(thisPlatform() !== "linux-x64")("a release", () => {
  const ARCHIVE = "away-team-linux-x64.tar.gz";
  const scratch = mkdtempSync(join(SCRATCH, "away-team-release-"));
  const out = join(scratch, "one");
  function release(folder, ...platforms) {
    const flags = [
      "--out",
      folder,
      "--repository",
      "http://127.0.0.1:9/away-team",
      ...platforms.flatMap((name) => ["--platform", name]),
    ];
    const result = Bun.spawnSync([process.execPath, "scripts/release.ts", ...flags], { cwd: ROOT });
    if (!result.success) throw new Error(result.stderr.toString());
  }
  beforeAll(() => release(out, "linux-x64", "linux-arm64"));
  afterAll(() => rmSync(scratch, { recursive: true }));

  /** Serves the release on loopback. `damage` may change the archive's bytes. */
  function serve(damage = (bytes) => bytes, headers = {}) {
    const fetch = ({ url }) => {
      const name = url.split("/").at(-1);
      const bytes = readFileSync(join(out, name));
      return name === ARCHIVE ? new Response(damage(bytes), { headers }) : new Response(bytes);
    };
    const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
    atCleanUp(() => server.stop(true));
    return `http://127.0.0.1:${server.port}`;
  }
  const DAMAGES = [(bytes) => bytes.subarray(0, 5000), (bytes) => bytes.fill(0, 900, 999)];

  test("is the same bytes twice, and its formula has the real checksums", () => {
    release(join(scratch, "two"), "linux-x64", "linux-arm64");
    const sums = readFileSync(join(out, "SHA256SUMS"), "utf8");
    expect(readFileSync(join(scratch, "two/SHA256SUMS"), "utf8")).toBe(sums);
    expect(Bun.spawnSync(["sha256sum", "-c", "SHA256SUMS"], { cwd: out }).success).toBe(true);
    expect(readFileSync(join(out, "away-team.rb"), "utf8")).toContain(
      `/download/v${manifest.version}/${ARCHIVE}"\n      sha256 "${sums.slice(0, 64)}"`,
    );
  });

  test("install.sh installs from a server or a folder, and leaves nothing behind when it fails", async () => {
    const place = world({ home: "Zoë O'Neil (Ext)" });
    const install = (...flags) =>
      place.run(["sh", "-s", "--", ...flags], { input: readFileSync(join(out, "install.sh")) });
    for (const damage of DAMAGES) expect((await install("--from", serve(damage))).err).toContain("checksum");
    expect((await install("--from", out, "--version", "9.9.9")).err).toContain("not 9.9.9");
    expect((await install()).err).toContain("Could not get SHA256SUMS");
    expect(place.snapshot()).toEqual({});
    for (const from of [serve(), out])
      expect((await install(`--from=${from}`, "--version", `v${manifest.version}`)).code).toBe(0);
    expect(readdirSync(place.path("~/.local/bin"))).toEqual(["away-team"]);

    // The one file is enough, with nothing on PATH.
    const alone = (...args) => place.run([place.path("~/.local/bin/away-team"), ...args], { env: { PATH: place.bin } });
    expect((await alone("install", "--target", "all", "--yes")).code).toBe(0);
    expect(
      JSON.parse((await alone("doctor", "--target", "claude", "--json")).out).agents.every(
        ({ state }) => state === "enforced",
      ),
    ).toBe(true);
  });

  test("update --self replaces the executable and the hooks' copy, but not on a bad checksum", async () => {
    const place = world();
    const own = place.path("~/bin/away-team");
    cpSync(EXECUTABLE, own);
    await place.run([own, "install", "--target", "claude", "--yes"]);
    const update = (from) => place.run([own, "update", "--self", "--from", from]);
    for (const damage of DAMAGES)
      expect(await update(serve(damage))).toMatchObject({ code: 1, err: expect.stringContaining("checksum") });
    expect(readFileSync(own).equals(readFileSync(EXECUTABLE))).toBe(true);
    // Some mirrors label the archive as an encoding.
    expect((await update(serve(undefined, { "content-encoding": "gzip" }))).code).toBe(0);
    const released = readFileSync(join(out, "bin/linux-x64/away-team"));
    expect([own, place.installed].map((file) => readFileSync(file).equals(released))).toEqual([true, true]);
    expect(readdirSync(place.path("~/bin"))).toEqual(["away-team"]);
    expect((await update(out)).out).toContain("already");
  });

  test.skipIf(lacks("qemu-aarch64-static"))("for arm64 guards, parses and renders under qemu", async () => {
    const place = world({ files: { "a.py": "def levy():\n    pass\n" } });
    const arm = (args, input) =>
      place.run(
        ["qemu-aarch64-static", "-L", "/usr/aarch64-linux-gnu", join(out, "bin/linux-arm64/away-team"), ...args],
        { input },
      );
    expect((await arm(["guard"], JSON.stringify(toolCall("away-team", "touch a")))).out).toContain('"deny"');
    expect((await arm(["show", "a.py"])).out).toContain("def levy");
    expect((await arm(["install", "--scope", "project", "--target", "all", "--yes"])).code).toBe(0);
    await place.ok("update --check");
  });
});

const DOTNET = { DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1" };

test.skipIf(lacks("pwsh"))("install.ps1 verifies the checksum", async () => {
  const place = world();
  const zip = zipSync({ "away-team.exe": Buffer.from("program") });
  place.put("release/away-team-windows-x64.zip", zip);
  const install = (sum) => {
    place.put("release/SHA256SUMS", `${sum}  away-team-windows-x64.zip\r\n`);
    return place.run(
      [Bun.which("pwsh"), "-NoProfile", "-File", join(ROOT, "install.ps1"), "-From", "release", "-To", "O'Neil (Ext)"],
      { env: DOTNET },
    );
  };
  expect([(await install("0".repeat(64))).code, place.has("O'Neil (Ext)")]).toEqual([1, false]);
  await install(Bun.SHA256.hash(zip, "hex"));
  expect(place.read("O'Neil (Ext)/away-team.exe")).toBe("program");
});

test.skipIf(lacks("shellcheck", "actionlint"))("the shell scripts and workflows are clean", () => {
  for (const argv of [
    ["shellcheck", "install.sh", "hooks/guard.sh", "scripts/build-here.sh", ".ci/run"],
    ["actionlint"],
  ]) {
    const { stdout, exitCode } = Bun.spawnSync(argv, { cwd: ROOT });
    expect([stdout.toString(), exitCode]).toEqual(["", 0]);
  }
});

const COMPLETING = {
  bash: 'eval "$(away-team completions bash)"; COMP_LINE="away-team install --target co"; COMP_POINT=29; _away_team; echo "${COMPREPLY[@]}"',
  zsh: 'compdef() {}; compadd() { echo ${(M)${(P)2}:#co*} }; eval "$(away-team completions zsh)"; words=(away-team install --target co); CURRENT=4; _away_team',
  fish: "away-team completions fish | source; complete -C 'away-team install --target co'",
  pwsh: "away-team completions powershell | Out-String | iex; (TabExpansion2 'away-team install --target co' 29).CompletionMatches.CompletionText",
};

for (const [shell, script] of Object.entries(COMPLETING))
  test.skipIf(lacks(shell))(`${shell} completes a flag's value`, async () => {
    const place = world();
    place.lend("away-team", EXECUTABLE);
    const { out } = await place.run([Bun.which(shell), "-c", script], { env: DOTNET });
    expect(out.trim().split(/\s+/).sort()).toEqual(["codex", "copilot"]);
  });
