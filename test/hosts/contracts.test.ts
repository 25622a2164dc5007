import { describe, expect, test } from "bun:test";
import { specialistRun } from "../support/hook";
import { BLOCKED, DIAGNOSIS, FIX_REPORT } from "../support/shop";
import { HOSTS, lab } from "./lab";
import { delegate, proving, shell } from "./lab/script";

const investigate = delegate("away-team-investigator", "find");
const healthOf = async (shop, name) =>
  (await shop.json("crew health")).agents.find(({ agent }) => agent === `away-team-${name}`);

describe.each(HOSTS)("contracts on %s", (host) => {
  test("a bad report goes back with what is wrong, and the good one can be used in a new conversation", async () => {
    const shop = await lab(host);
    await shop.ok("memory add --agent investigator --kind ruled-out It is not the rounding");
    const lenient = `\`\`\`\n${DIAGNOSIS.replace(/^([\w ]+):/gm, (_all, name) => `**${name.toUpperCase()}:**`)}\n\`\`\``;
    await shop.play({
      main: [investigate, "Done."],
      find: ["See my report above.", DIAGNOSIS.replace("cart.js:3", "cart.js:99"), lenient],
    });
    const { all, first } = shop.seen("find");
    expect(first.text).toContain("It is not the rounding");
    expect(all.map(({ text }) => text.includes("was not accepted"))).toEqual([false, true, true]);
    expect(all[2].text).toContain("so no line 99");
    expect(await healthOf(shop, "investigator")).toMatchObject({ runs: 1, retries: 2, outcomes: { report: 1 } });

    const [reference] = /@diagnosis:\w+/.exec(await shop.ok("reports"));
    await shop.play({ main: [delegate("away-team-basher", "fix", reference), "Done."], fix: [BLOCKED] });
    expect(shop.seen("fix").first.text).toContain("the loop starts at index 1");
  });

  test("what is no report never reaches the basher, and nor does a Review", async () => {
    const shop = await lab(host);
    const bash = (brief) => delegate("away-team-basher", "fix", brief);
    await shop.play({
      main: [
        investigate,
        bash("@diagnosis"),
        bash("@diagnosis"),
        bash("## Review\nVerdict: fix it\nEvidence: src/cart.js:3"),
        "Done.",
      ],
      find: ["See above.", "See above.", "See above."],
      fix: [FIX_REPORT],
    });
    expect(shop.seen("find").all).toHaveLength(3);
    expect(shop.seen("fix").all).toEqual([]);
    expect(shop.seen("main").text).toMatch(/gave no valid report[\s\S]*a Review authorises nothing/);
  });

  test("the hook's own count stops an agent in time to return Blocked", async () => {
    const shop = await lab(host);
    shop.put("~/.config/away-team/config.yaml", "agents:\n  away-team-investigator:\n    budget: 2\n");
    await shop.play({ main: [investigate, "Done."], find: [shell("ls"), shell("pwd"), shell("ls src"), BLOCKED] });
    expect(shop.seen("find").results.map((result) => result.includes("return Blocked now"))).toEqual([
      false,
      false,
      true,
    ]);
    expect(await healthOf(shop, "investigator")).toMatchObject({ denials: 1, outcomes: { blocked: 1 } });
  });

  test("the lead hears of a write that no parser could see, and of a sensitive path", async () => {
    const shop = await lab(host);
    shop.commit({ "repro.sh": "echo x > stray.txt\n", "src/auth/login.js": "login();\n" });
    await shop.play({
      main: [investigate, "Done."],
      find: [shell("sh repro.sh"), DIAGNOSIS.replaceAll("src/cart.js:3", "src/auth/login.js:1")],
    });
    expect(shop.seen("main").text).toMatch(/the repository changed while away-team-investigator ran.*stray\.txt/);
    expect(shop.seen("main").text).toContain("Hold the gate");
  });

  test("a gate holds the basher until the user has had a turn, and its proof is attached", async () => {
    const shop = await lab(host);
    const bash = delegate("away-team-basher", "fix", "@diagnosis");
    const fix = [...proving(shop.installed), FIX_REPORT];
    shop.model.scenario = {
      main: [investigate, bash, "Gate: go on?", bash, "Done."],
      find: [DIAGNOSIS.replace("high", "low")],
      fix,
    };
    const [conversation] = /(?<=--resume )\S+/.exec(await shop.ok("run @@main"));
    expect([shop.seen("main").text, shop.seen("fix").all]).toEqual([
      expect.stringContaining("has not answered yet"),
      [],
    ]);
    await shop.ok(`run --resume ${conversation} Yes`);
    expect(shop.seen("main").text).toMatch(/saved as @fix[\s\S]*FAILED[\s\S]*Verified: /);
    expect(await shop.ok("log")).toMatch(/gate: [\s\S]*denied: [\s\S]*the user answered[\s\S]*proof \w+[\s\S]*tokens/);
  });

  test("bashers that start together each get their own Diagnosis", async () => {
    const shop = await lab(host);
    for (const symptom of ["kumquat", "quince"])
      await specialistRun(shop, "away-team-investigator", DIAGNOSIS.replace("the total", symptom));
    const [quince, kumquat] = (await shop.json("reports")).reports.map(({ id }) => `@diagnosis:${id}`);
    await shop.play({
      main: [[delegate("away-team-basher", "one", kumquat), delegate("away-team-basher", "two", quince)], "Done."],
      one: [BLOCKED],
      two: [BLOCKED],
    });
    expect(["one", "two"].map((name) => shop.seen(name).first.text.match(/kumquat|quince/g))).toEqual([
      ["kumquat"],
      ["quince"],
    ]);
  });

  test("a lead calls only its crew, cannot choose a model, and is no subagent", async () => {
    const shop = await lab(host);
    const model = { claude: "haiku", copilot: "gpt-6-luna", codex: "gpt-6-luna" }[host];
    await shop.play({
      main: [
        delegate(shop.driver.generalAgent, "other"),
        // OpenCode's call has no place for a model.
        ...(model ? [delegate("away-team-investigator", "other", "", { model })] : []),
        "Done.",
      ],
    });
    expect(shop.seen("other").all).toEqual([]);
    await shop.play({ main: [delegate("away-team", "other"), "Done."] }, { agent: null });
    expect(shop.seen("other").all).toEqual([]);
  });

  test("the lead as a skill is held by the hook, and its basher is not", async () => {
    const shop = await lab(host);
    const main = [shell("echo x > lead.txt"), delegate("away-team-basher", "fix", DIAGNOSIS), "Done."];
    await shop.play(
      { main, fix: [shell("git status"), FIX_REPORT] },
      { agent: null, prompt: `${host === "codex" ? "$" : "/"}away-team @@main` },
    );
    expect([shop.has("lead.txt"), shop.seen("fix").results[0]]).toEqual([false, expect.stringContaining("On branch")]);
  });
});
