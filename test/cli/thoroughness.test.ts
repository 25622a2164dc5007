import { expect, test } from "bun:test";
import { join } from "node:path";
import { FIXED_CART, REGRESSION_TEST, SHOP } from "../support/shop";
import { world } from "../support/world";

const FIX = { "src/cart.js": FIXED_CART, "test/cart.test.js": REGRESSION_TEST };
/** The cart's mistake once more, with other names. */
const WEIGHT = SHOP["src/cart.js"].replace("total", "weight").replaceAll("items", "boxes").replace("price", "grams");

/** Makes edits in a scratch of the shop, and returns what `verify --json` says of them. */
async function verified(base, edits, ...flags) {
  const place = world({ files: { ...SHOP, ...base } });
  for (const name of ["node", "npm"]) place.lend(name);
  const { id, path } = await place.json("scratch");
  for (const [name, text] of Object.entries(edits)) place.put(join(path, name), text);
  const args = ["verify", "--in", id, "--repeat", "1", ...flags];
  const command = ["--", "node", "--test", "test/cart.test.js"];
  const text = () => place.ok([...args, ...command]);
  return { ...JSON.parse(await place.ok([...args, "--json", ...command])), text };
}

test("the same mistake under other names is pointed out, but not in tests, migrations or vendored code", async () => {
  const paths = ["src/weight.js", "test/helper.js", "db/migrations/1.js", "vendor/weight.js"];
  const copies = Object.fromEntries(paths.map((path) => [path, WEIGHT]));
  const { similar, text } = await verified(copies, FIX);
  expect(similar).toEqual([expect.stringMatching(/^src\/weight.js:3: for \(let at = 1;/)]);
  expect(await text()).toMatch(/look like the lines that were mended:\n {2}src\/weight.js:3/);
});

test("a line that many places have is an idiom, and no mistake", async () => {
  const copies = Object.fromEntries([1, 2, 3, 4, 5].map((each) => [`src/weight${each}.js`, WEIGHT]));
  expect((await verified(copies, FIX)).similar).toEqual([]);
});

test("a line that the patch itself wrote is no other place, in whichever file it stands", async () => {
  const { similar } = await verified({ "src/weight.js": "" }, { ...FIX, "src/weight.js": WEIGHT });
  expect(similar).toEqual([]);
});

test("a part of the fix that no test notices is named, and a comment is not", async () => {
  const base = { "src/weight.js": WEIGHT, "src/tax.js": "export const rate = 2;\n" };
  const more = {
    "src/weight.js": WEIGHT.replace("at = 1", "at = 0"),
    "src/tax.js": `// Per cent\n${base["src/tax.js"]}`,
  };
  const { verdict, untested, text } = await verified(base, { ...FIX, ...more });
  expect({ verdict, untested }).toEqual({ verdict: "Verified", untested: ["src/weight.js:3"] });
  expect(await text()).toMatch(/notice.*src\/weight.js:3/);
});

test("every test that failed without the fix is named, and one that never failed is not", async () => {
  const rows = [1, 2, 3, 0].map(
    (price) => `test("costs ${price}", () => assert.equal(total([{ price: ${price} }]), ${price}));`,
  );
  const said = await (await verified({}, { ...FIX, "test/cart.test.js": REGRESSION_TEST + rows.join("\n") })).text();
  for (const name of ["the first item counts", "costs 1", "costs 2", "costs 3"]) expect(said).toContain(name);
  expect(said).not.toContain("costs 0");
});

test("--compare prints only the lines that the fix changes", async () => {
  const script = `import { total } from "./src/cart.js";
for (const cart of [[], [{ price: 5 }], [{ price: 0 }, { price: 2 }]]) console.log(cart.length, total(cart));`;
  const { compared } = await verified({ "try.js": script }, FIX, "--compare", "node try.js");
  expect(compared).toEqual(["- 1 0", "+ 1 5"]);
});

test("--compare shows the part of a long line that differs, and says when its command only fails", async () => {
  const script = 'import { total } from "./src/cart.js"; console.log("word ".repeat(100), total([{ price: 5 }]));';
  const { compared } = await verified({ "try.js": script }, FIX, "--compare", "node try.js");
  expect(compared).toEqual([expect.stringMatching(/^- …[a-z ]+0$/), expect.stringMatching(/^\+ …[a-z ]+5$/)]);
  const failing = await verified({}, FIX, "--compare", "exit 3");
  expect(await failing.text()).toContain("It fails on both, with exit code 3");
});
