import { expect, test } from "bun:test";
import { BLOCKED } from "../support/shop";
import { shopWithHost } from "../support/stand-in-host";
import { onTerminal } from "../support/terminal";

const FIX = '"$0" fix "The fee is 0"';
const TYPO = "echo 'Run fee.sh' > README.md";
const README = { files: { "README.md": "Run fe.sh\n" } };

test.each([
  ["a question", "echo 'Which currency is the fee in?'", /Which currency is the fee in\?/],
  ["Blocked", `echo '${BLOCKED}'`, /Needs: a failing case/],
])("after %s the user answers, and the conversation goes on", async (_name, first, shown) => {
  const shop = await shopWithHost([first, "mend; report"]);
  const { code, screen } = await onTerminal(shop, FIX, ["Euros, 5 of them", "y"]);
  expect([code, screen, shop.words()]).toEqual([0, expect.stringMatching(shown), ["Verified"]]);
  expect(shop.asked()).toEqual([expect.any(String), expect.stringMatching(/--resume=.*Euros, 5 of them/s)]);
});

test("with no answer it names the id that resumes it, with no correction, and that log takes too", async () => {
  const shop = await shopWithHost([`echo '${BLOCKED}'`, "mend; report"]);
  const { code, screen } = await onTerminal(shop, FIX, [""]);
  const [, id] = /fix --resume ([\da-f]{8})\s*$/.exec(screen);
  expect([code, await shop.ok(`log ${id}`)]).toEqual([1, expect.stringContaining(`Conversation ${id}`)]);
  await shop.ok(`fix --no-land --resume ${id}`);
  await shop.ok(`land ${id}`);
  expect(shop.words()).toEqual(["Verified"]);
});

test("a waiting patch's id resumes its conversation, and with no correction no model is paid", async () => {
  const shop = await shopWithHost(["mend; report"]);
  const [, id] = /away-team land (\w+)/.exec(await shop.ok("fix --no-land Fee"));
  await shop.ok(`fix --yes --resume ${id}`);
  expect([shop.words(), shop.asked().length]).toEqual([["Verified"], 1]);
});

test("a lead's gate is answered at the terminal", async () => {
  const shop = await shopWithHost(["echo 'Gate: may I?'", "mend; report"], { crew: "engineering" });
  await onTerminal(shop, '"$0" run "Charge a fee"', ["You may", "y"]);
  expect([shop.asked()[1], shop.words()]).toEqual([expect.stringContaining("You may"), ["Verified"]]);
});

const UNPROVABLE = "echo 'echo 5' > fee.sh; prove -- sh -c 'exit 1'; report";

test.each([
  ["revised", ["r", "Test it with sh", "y"], ["Verified"]],
  ["landed as Unproven", ["u"], ["Unproven"]],
  ["left waiting", ["n"], []],
])("a patch that no test proves can be %s", async (_name, answers, words) => {
  const shop = await shopWithHost([UNPROVABLE, "mend; report"]);
  const { code, screen } = await onTerminal(shop, FIX, answers);
  expect([code, screen, shop.words()]).toEqual([0, expect.stringContaining("It is not proven. What now?"), words]);
});

test.each(["y\n", "y"])("%j, typed before the question, answers nothing", async (early) => {
  const shop = await shopWithHost(["mend; report"]);
  const { screen } = await onTerminal(shop, FIX, [""], early);
  expect([screen, shop.words()]).toEqual([expect.stringContaining("The patch waits"), []]);
});

test.each([
  ["runs no test", TYPO, "Checked"],
  ["runs a test that always passed", `${TYPO}; prove -- sh fee.sh`, "Checked"],
  ["calls it a feature", `${TYPO}; prove --feature`, "Checked"],
  [
    "adds what its test loads",
    "echo 'echo 9' > tax.sh; mkdir test; echo 'set -e; sh tax.sh' > test/tax.sh; echo '. ./tax.sh' >> fee.sh; prove --feature -- sh test/tax.sh",
    "Tested",
  ],
])("an agent that %s earns a lesser word, which is a gate", async (_name, work, verdict) => {
  const shop = await shopWithHost([`${work}; report`], README);
  const ending = Bun.JSONL.parse(await shop.ok("fix --yes --json Typo")).at(-1);
  expect(ending).toMatchObject({ outcome: "gate", verdict, question: expect.stringContaining(`only ${verdict}`) });
  expect([shop.words(), shop.asked().length]).toEqual([[], 1]);
});

test("with --feature the lesser word lands, and has no Cause", async () => {
  const shop = await shopWithHost([`${TYPO}; report 'the README names fee.sh'`], README);
  const { screen } = await onTerminal(shop, '"$0" fix --feature --yes Typo', []);
  expect([screen.match(/^(Cause|Summary): .*\w/gm), shop.words()]).toEqual([
    ["Summary: the README names fee.sh"],
    ["Checked"],
  ]);
});

test("verify --feature serves a scratch made by hand", async () => {
  const shop = await shopWithHost([], README);
  const { id, path } = await shop.json("scratch");
  shop.put(`${path}/README.md`, "Run fee.sh\n");
  expect(await shop.cli(`verify --in ${id} -- sh fee.sh`)).toMatchObject({
    code: 1,
    out: expect.stringContaining("--feature"),
  });
  expect(await shop.json(`verify --in ${id} --feature`)).toMatchObject({ verdict: "Checked", gate: null });
  await shop.ok("land");
  expect(shop.words()).toEqual(["Checked"]);
});

test("a long step shows what is running, and for how long", async () => {
  const shop = await shopWithHost(["echo 'echo 5' > fee.sh; add_test; prove -- 'sleep 1.5; sh test/fee.sh'; report"]);
  expect((await onTerminal(shop, FIX, ["n"])).screen).toContain("Running sleep 1.5; sh test/fee.sh (1 s)");
});

test("--mcp gives the agent a server of the user's, also when it is resumed", async () => {
  const shop = await shopWithHost(["mend; report"]);
  await shop.ok("install --target claude --no-mcp --yes");
  shop.put("~/.claude.json", { mcpServers: { tracker: { command: "true" }, mail: { command: "true" } } });
  expect((await shop.cli("fix --mcp traker Fee")).err).toContain("no MCP server traker, only mail, tracker");
  await shop.ok("fix --no-land --mcp tracker Fee");
  await shop.ok("fix --no-land --resume Again");
  expect(shop.asked().map((asked) => asked.match(/mcp__[a-z]+/g))).toEqual([["mcp__tracker"], ["mcp__tracker"]]);
});
