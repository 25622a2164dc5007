import { describe, expect, test } from "bun:test";
import { builtInCatalog } from "../../src/catalog/load";
import { gitHub, issue } from "../support/github";
import { denial, toolCall } from "../support/hook";
import { EXECUTABLE, lacks, until, world } from "../support/world";

const resultsOf = async (place, args) => Bun.JSONL.parse(await place.ok(`triage --json ${args}`));

describe.skipIf(lacks("gh"))("with the real gh", () => {
  test("labels decide the route, and by default nothing is done", async () => {
    const place = world();
    const labels = [
      ["Away-Team"],
      ["away-team", "bug", "fix"],
      ["away-team:mapper"],
      ["away-team:copilot"],
      ["away-team", "feature"],
      ["away-team:pr-writer"],
      ["away-team:nobody"],
      ["bug"],
    ];
    const hub = gitHub(place, [
      ...labels.map((each, at) => issue(at + 1, each)),
      issue(9, ["away-team"], { pull_request: {} }),
    ]);
    const results = await resultsOf(place, "--once");
    expect(results.map(({ action, agents }) => [action, ...agents].join(" ").replaceAll("away-team-", ""))).toEqual([
      ...[
        "would-run investigator",
        "would-run investigator basher",
        "would-run mapper",
        "would-assign",
        "skipped",
        "skipped",
        "skipped",
      ],
    ]);
    expect(hub.requests.filter(({ method }) => method !== "GET")).toEqual([]);
  });

  test("1,000 open issues take one request for each page, and a rate limit is waited out", async () => {
    const place = world();
    const hub = gitHub(
      place,
      Array.from({ length: 1000 }, (_, at) => issue(at + 1, ["away-team"])),
    );
    hub.faults.push(() =>
      Response.json({ message: "secondary rate limit" }, { status: 403, headers: { "retry-after": "1" } }),
    );
    const results = await resultsOf(place, "--once --repo acme/shop --max-runs 3");
    expect(Object.values(Object.groupBy(results, ({ action }) => action)).map((group) => group.length)).toEqual([
      3, 997,
    ]);
    expect(hub.requests.filter(({ path }) => path.endsWith("/issues"))).toHaveLength(11);
    hub.issues.push(...Array.from({ length: 3000 }, (_, at) => issue(at + 2000, ["bug"])));
    for (const each of hub.issues) each.labels = [{ name: "bug" }];
    hub.requests.length = 0;
    await place.ok("triage --once --repo acme/shop", { env: { XDG_STATE_HOME: place.path("~/fresh") } });
    expect(hub.requests).toHaveLength(2);
    expect(await place.cli("triage --once --repo acme/other")).toMatchObject({
      code: 1,
      err: expect.stringContaining("Not Found"),
    });
  });

  test("an idle round costs at most three requests, however many issues are open", async () => {
    const place = world();
    const hub = gitHub(
      place,
      Array.from({ length: 3000 }, (_, at) => issue(at + 1, at < 300 ? ["away-team", "feature"] : ["bug"])),
    );
    await place.ok("triage --once");
    hub.requests.length = 0;
    expect([(await resultsOf(place, "--once")).length, hub.requests.length]).toEqual([300, 1]);
    Object.assign(hub.issues[0], { state: "closed", updated_at: new Date().toISOString() });
    Object.assign(hub.issues[2999], issue(3000, ["away-team"], { updated_at: new Date().toISOString() }));
    const numbers = (await resultsOf(place, "--once")).map((result) => result.issue);
    expect([numbers[0], numbers.at(-1)]).toEqual([2, 3000]);
  });

  test.each(["a stop file", "a signal"])("%s ends the watch", async (how) => {
    const place = world();
    const hub = gitHub(place);
    const child = place.start([EXECUTABLE, "triage", "--interval", "0.002"]);
    await until(() => hub.requests.length > 1);
    if (how === "a signal") child.kill("SIGTERM");
    else place.put(".away-team/stop", "");
    expect(await child.exited).toBe(0);
  });

  test("the pr-format skill's commands run, and the guard allows them at publish access", async () => {
    const place = world();
    const hub = gitHub(place);
    const blocks = [
      ...builtInCatalog()
        .skills.get("away-team-pr-format")
        .body.matchAll(/```sh\n([\s\S]*?)```/g),
    ];
    hub.addPull({ number: 3 });
    hub.git("branch", "BRANCH");
    hub.addThread(3, "Done?", { isResolved: true });
    const open = hub.addThread(3, "Why?");
    const outputs = [];
    for (const [, block] of blocks) {
      const command = block.replace(/\b(NUMBER|LINE|ID)\b/g, "3");
      expect(await denial(place, toolCall("away-team-reviewer", command))).toBeUndefined();
      const named = command.replaceAll("{owner}", "acme").replaceAll("{repo}", "shop");
      outputs.push((await place.run(["sh", "-c", named.replace("gh api", "gh api --hostname github.localhost")])).out);
    }
    expect(hub.requests.map(({ path }) => path.replace("/repos/acme/shop/", ""))).toEqual([
      "pulls",
      "issues/3/comments",
      "pulls/3/reviews",
      "/graphql",
      "pulls/3/comments/3/replies",
    ]);
    expect(hub.requests[0].body.body).toContain("Proof:");
    expect(JSON.parse(outputs[3]).comments.nodes[0].databaseId).toBe(open);
  });
});

test.skipIf(lacks("actionlint", "zizmor"))(
  "--init writes a clean workflow with no issue text in it, and keeps an edited one",
  async () => {
    const place = world();
    const file = ".github/workflows/away-team-triage.yml";
    await place.ok("triage --init --target copilot");
    expect(await place.run([Bun.which("actionlint"), file])).toMatchObject({ code: 0, out: "" });
    const { jobs, permissions } = Bun.YAML.parse(place.read(file));
    // Actions are named by their tags, which the project leaves to its users to pin.
    const config = place.put(
      "~/zizmor.yml",
      "rules:\n  unpinned-uses:\n    config:\n      policies: { 'actions/*': ref-pin }\n",
    );
    expect(await place.run([Bun.which("zizmor"), "--offline", "--config", config, file])).toMatchObject({ code: 0 });
    expect([permissions, new Set(Object.values(jobs.triage.permissions))]).toEqual([{}, new Set(["read"])]);
    expect(JSON.stringify(jobs.publish)).not.toContain("secrets.");
    expect([...jobs.triage.steps, ...jobs.publish.steps].filter(({ run }) => run?.includes("${{"))).toEqual([]);
    place.put(file, "mine");
    expect((await place.cli("triage --init")).code).toBe(1);
    expect(place.read(file)).toBe("mine");
  },
);
