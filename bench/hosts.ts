import { HOSTS, lab } from "../test/hosts/lab";
import { create, delegate, proving, shell } from "../test/hosts/lab/script";
import { BLOCKED, DIAGNOSIS, FIX_REPORT, REGRESSION_TEST, SHOP } from "../test/support/shop";
import { show } from "./measure";

// The shop, grown to a size at which reading costs something: a module of 300 lines, and 120 passing tests.
const helpers = Array.from(
  { length: 60 },
  (_, at) =>
    `\nexport function fee${at}(order) {\n  const rate = order.rates[${at}] ?? 0;\n  return Math.round(order.total * rate);\n}\n`,
);
const tests = Array.from(
  { length: 120 },
  (_, at) => `test("an empty cart is free in region ${at}", () => assert.equal(total([]), 0));\n`,
);
const files = {
  ...SHOP,
  "src/cart.js": SHOP["src/cart.js"] + helpers.join(""),
  "test/empty.test.js": SHOP["test/empty.test.js"] + tests.join(""),
};

const SPECIALISTS = ["mapper", "investigator", "basher", "pr-writer", "reviewer"];
const addTest = create("test/cart.test.js", REGRESSION_TEST);
const fix = shell("sed -i 's/at = 1/at = 0/' src/cart.js");
const commit = shell("git add src/cart.js test/cart.test.js && git commit -qm 'Count the first item'");
const REPRODUCE = shell(`node -e 'import("./src/cart.js").then((cart) => console.log(cart.total([{ price: 5 }])))'`);

const REPORT = "The cart total is short.";
const ALONE = [
  ...[shell("grep -rn total src test"), shell("cat src/cart.js"), shell("node --test"), REPRODUCE],
  ...[addTest, shell("node --test"), fix, shell("node --test"), commit],
];
/** The brief has shown it the code, and `verify` runs the tests on both sides. */
const investigating = (own) => [REPRODUCE, ...proving(own), `${DIAGNOSIS}\nSubject: Count the first item`];
const CHANGE = "## Change\nFile: src/cart.js:3\nSymptom: the total is short\nWanted: the loop starts at 0";
const commitOne = shell("git commit -qm 'Count the first item' -- src/cart.js");

const FIXES = {
  "one agent": () => ({ main: [...ALONE, "Fixed."] }),
  "the crew": (own) => ({
    main: [delegate("away-team-investigator", "find", REPORT), shell(`${own} land`), "Fixed."],
    find: investigating(own),
  }),
  "`fix`": (own) => ({ main: investigating(own) }),
  "one-line fix, one agent": () => ({ main: [fix, commitOne, "Fixed."] }),
  "one-line fix, crew": (own) => ({
    main: [delegate("away-team-basher", "fix", CHANGE), shell(`${own} land -m 'Count the first item'`), "Fixed."],
    fix: [...proving(own), FIX_REPORT],
  }),
};

async function firstRequests(host) {
  const shop = await lab(host, { files });
  const bare = await lab(host, { files, install: false });
  const general = shop.driver.generalAgent;
  await bare.play({ main: [delegate(general, "general"), "Done."] }, { agent: null });
  const base = bare.seen("general").first.bytes;
  const bytes = [base];
  for (const name of SPECIALISTS) {
    await shop.play({
      main: [delegate(`away-team-${name}`, "own", name === "basher" ? CHANGE : ""), "Done."],
      own: [BLOCKED],
    });
    bytes.push(shop.seen("own").first.bytes);
  }
  bytes.push(shop.seen("main").first.bytes, bare.seen("main").first.bytes);
  const tiny = await lab(host, { files: { "cart.js": SHOP["src/cart.js"] } });
  tiny.model.scenario = { main: [BLOCKED] };
  await tiny.cli(["fix", `@@main ${REPORT}`]);
  bytes.push(tiny.seen("main").first.bytes);
  return bytes.map((count) => `${count.toLocaleString("en")} (${(count / base).toFixed(2)})`);
}

async function wholeFixes(host) {
  const totals = [];
  for (const [name, scenarioOf] of Object.entries(FIXES)) {
    const hasCrew = !name.includes("one agent");
    const shop = await lab(host, { files, install: hasCrew ? "" : false });
    // Codex's own sandbox would not let a lone agent commit.
    const flags = host === "codex" && !hasCrew ? ["--sandbox", "workspace-write", "--add-dir", shop.path(".git")] : [];
    shop.model.scenario = scenarioOf(shop.installed);
    if (name === "`fix`") await shop.ok(["fix", "--yes", `@@main ${REPORT}`]);
    else await shop.play(shop.model.scenario, { agent: hasCrew ? "away-team" : null, flags });
    if (shop.git("log", "-1", "--format=%s") !== "Count the first item")
      throw new Error(`${host}: ${name} made no commit`);
    totals.push(shop.model.requests.reduce((sum, { bytes }) => sum + bytes, 0));
  }
  return totals.map((count, at) => `${count.toLocaleString("en")} (${(count / totals[at < 3 ? 0 : 3]).toFixed(2)})`);
}

async function showByHost(title, labels, measure) {
  const columns = [];
  for (const host of HOSTS) columns.push(await measure(host));
  show(
    title,
    ["", ...HOSTS],
    labels.map((label, at) => [label, ...columns.map((column) => column[at])]),
  );
}

await showByHost(
  "Bytes of the first request",
  ["general-purpose subagent", ...SPECIALISTS, "lead", "the host's own main agent", "`fix`, in a one-file repository"],
  firstRequests,
);
await showByHost("Bytes of all requests of one fix", Object.keys(FIXES), wholeFixes);
