import { expect, test } from "bun:test";
import { denial, hookAnswer, toolCall } from "../support/hook";
import { SHOP } from "../support/shop";
import { world } from "../support/world";

// The rules that look at the disk, at git or at the environment. The rest are in test/fixtures/guard-world.jsonl.

/** Starts a run of this agent, and returns a function that gives the commands that are denied to it. */
async function runOf(place, name, options = {}) {
  const agent = `away-team-${name}`;
  const start = { hook_event_name: "SubagentStart", session_id: "one", agent_type: agent, agent_id: name };
  await hookAnswer(place, start, ["--shared", "global"], options);
  return async (commands) => {
    const denied = [];
    for (const command of commands)
      if (await denial(place, toolCall(agent, command, { agent_id: name }), [], options)) denied.push(command);
    return denied;
  };
}

async function expectVerdicts(deniedOf, denied, allowed) {
  expect(await deniedOf([...denied, ...allowed])).toEqual(denied);
}

test("the user's ignored files stay, while build output and the agent's own may go", async () => {
  const place = world({ files: { ...SHOP, ".gitignore": "*.local\n/data/\n/dist/\n.env\n" } });
  for (const file of ["config/keys.local", "data/photos/a.png", "dist/app.js", ".env"]) place.put(file, "x");
  await Bun.sleep(20);
  const deniedOf = await runOf(place, "reviewer");
  await Bun.sleep(20);
  place.put("made.local", "x");
  await expectVerdicts(
    deniedOf,
    ["rm -r config", "rm -rf data/*", "echo A=1 > .env", "cp /tmp/x config/keys.local", "git clean -fdX"],
    ["rm -rf dist", "rm made.local", "echo A=1 > .env.example", "cat .env"],
  );
});

test("a file that holds the user's unfinished work is not committed with a fix", async () => {
  const place = world({ files: SHOP });
  place.put("src/cart.js", "// mine\n");
  await expectVerdicts(
    await runOf(place, "reviewer"),
    ["git add src/cart.js", "git commit -m Fix -- src/cart.js", "git commit -am Fix"],
    ["git add test/cart.test.js", "git commit -m Fix -- test/cart.test.js"],
  );
});

test("no push reaches the default branch, whatever it is called and however git is set", async () => {
  const place = world({ files: SHOP });
  place.git("remote", "add", "origin", place.repo);
  place.git("update-ref", "refs/remotes/origin/stable", "HEAD");
  place.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable");
  place.git("switch", "-q", "-c", "fix", "--track", "origin/stable");
  const deniedOf = await runOf(place, "pr-writer");
  await expectVerdicts(
    deniedOf,
    ["git push origin HEAD:stable", "git -c push.default=upstream push"],
    ["git push -u origin fix", "git push origin HEAD:develop"],
  );
  place.git("config", "push.default", "upstream");
  await expectVerdicts(deniedOf, ["git push", "git push origin fix"], ["git push origin fix:fix"]);
});

test("settings are protected wherever a variable has put them", async () => {
  const place = world();
  const env = {
    XDG_CONFIG_HOME: `${place.temp}/config`,
    CLAUDE_CONFIG_DIR: `${place.repo}/mine`,
    CODEX_HOME: `${place.temp}/cx`,
  };
  await expectVerdicts(
    await runOf(place, "basher", { env }),
    [
      'echo x > "$XDG_CONFIG_HOME/away-team/config.yaml"',
      "echo {} > mine/settings.json",
      `rm ${place.temp}/cx/hooks.json`,
    ],
    [`echo x > ${place.temp}/other`, "cat mine/settings.json"],
  );
});

test("our commands do not carry one that the user has denied in the host", async () => {
  const place = world({ files: SHOP });
  place.put("~/.claude/settings.json", { permissions: { deny: ["Bash(npm run e2e:*)"] } });
  await expectVerdicts(
    await runOf(place, "investigator"),
    [
      "away-team check -- npm run e2e",
      "away-team verify --suite 'npm run e2e' -- npm test",
      "away-team bisect -- sh -c 'cd . && npm run e2e --all'",
    ],
    ["away-team check -- npm test"],
  );
  place.put("~/.codex/rules/mine.rules", 'prefix_rule(pattern = ["make", ["e2e", "slow"]], decision = "forbidden")\n');
  const onCodex = (command) => denial(place, toolCall("away-team-investigator", command), ["--host", "codex"]);
  expect(await onCodex("away-team check -- make slow")).toContain("the user's rules in the host");
  expect(await onCodex("away-team check -- make test")).toBeUndefined();
});

test("the user's config can allow what no agent may do", async () => {
  const place = world();
  const deniedOf = await runOf(place, "basher");
  const commands = ["docker compose down -v", "bundle exec rails db:drop"];
  await expectVerdicts(deniedOf, commands, []);
  place.put("~/.config/away-team/config.yaml", "guard: { allow: { commands: [docker compose down, rails db:drop] } }");
  await expectVerdicts(deniedOf, [], commands);
});
