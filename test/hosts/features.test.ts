import { describe, expect, test } from "bun:test";
import { BLOCKED, BUILD_REPORT, SHOP, TAX, TAX_TEST } from "../support/shop";
import { EXECUTABLE, until } from "../support/world";
import { HOSTS, lab } from "./lab";
import { building, delegate, inFlag, shell } from "./lab/script";

const README = "# Shop\n\nIt adds up.\n\n## Notes\n\nNone.\n";
const DOCS = "@@@ README.md\nIt adds up.\n@@@\nIt adds up, with tax.\n";
const ENGINEER = "away-team-engineer";

async function shopOn(host) {
  const shop = await lab(host, { install: "--crew engineering", files: { ...SHOP, "README.md": README } });
  shop.lend("npm");
  shop.put("README.md", README.replace("None.", "My draft."));
  return shop;
}

const leading = (shop, script = "build") => [delegate(ENGINEER, script), shell(`${shop.installed} land`), "Done."];
const endOf = ({ out }) => Bun.JSONL.parse(out).at(-1);

describe.each(HOSTS)("a feature on %s", (host) => {
  test("lands as Tested beside a draft in the same file, and undo takes it back", async () => {
    const shop = await shopOn(host);
    const before = shop.snapshot(shop.repo);
    shop.model.scenario = { main: leading(shop), build: [building(shop, TAX + TAX_TEST + DOCS), BUILD_REPORT] };
    expect(endOf(await shop.cli("run --json @@main"))).toMatchObject({
      verdict: "Tested",
      landed: { files: ["README.md", "src/tax.js", "test/tax.test.js"] },
    });
    expect(shop.git("show", "HEAD:README.md")).toMatch(/with tax.*None/s);
    expect(shop.read("README.md")).toMatch(/with tax.*My draft/s);
    await shop.ok("undo");
    expect(shop.snapshot(shop.repo)).toEqual(before);
  });

  test("does not land if it breaks an old test, whatever its report says", async () => {
    const shop = await shopOn(host);
    const breaking = "@@@ src/cart.js\nsum = 0\n@@@\nsum = 1\n";
    shop.model.scenario = {
      main: leading(shop),
      build: [building(shop, TAX + TAX_TEST + breaking), BUILD_REPORT, BLOCKED],
    };
    expect(endOf(await shop.cli("run --json @@main"))).toMatchObject({ verdict: "Unproven", landed: null });
    expect([shop.git("branch", "--list", "away-team/*"), shop.has("src/tax.js")]).toEqual(["", false]);
  });

  test("leaves the checkout alone when it is killed, and --resume finishes it", async () => {
    const shop = await shopOn(host);
    const before = shop.snapshot(shop.repo);
    const half = (seen) => shell(`${shop.installed} edit ${inFlag(seen)} <<'EOF'\n${TAX}EOF`);
    shop.model.scenario = { main: leading(shop), build: [half, () => new Promise(() => {})] };
    const child = shop.start([EXECUTABLE, "run", "--json", "@@main"]);
    await until(() => shop.seen("build").all.length === 2);
    child.kill("SIGKILL");
    const [{ conversation }] = Bun.JSONL.parse(await child.stdout.text());
    expect(shop.snapshot(shop.repo)).toEqual(before);

    await Bun.sleep(2500);
    shop.model.requests = [];
    shop.model.scenario = { main: leading(shop, "rest"), rest: [building(shop, TAX_TEST), BUILD_REPORT] };
    const { landed } = endOf(await shop.cli(["run", "--json", "--resume", conversation, "Go on"]));
    expect(landed.files).toEqual(["src/tax.js", "test/tax.test.js"]);
  });
});
