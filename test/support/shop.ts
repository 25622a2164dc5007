// A small project with one seeded bug, and the reports that a crew would write about it.

export const SHOP = {
  "package.json": '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/cart.js": `export function total(items) {
  let sum = 0;
  for (let at = 1; at < items.length; at++) sum += items[at].price;
  return sum;
}
`,
  "test/empty.test.js": `import assert from "node:assert";
import test from "node:test";
import { total } from "../src/cart.js";

test("an empty cart is free", () => assert.equal(total([]), 0));
`,
};

export const FIXED_CART = SHOP["src/cart.js"].replace("at = 1", "at = 0");

export const REGRESSION_TEST = SHOP["test/empty.test.js"]
  .replace("an empty cart is free", "the first item counts")
  .replace("[]), 0", "[{ price: 5 }]), 5");

export const DIAGNOSIS = `## Diagnosis
Symptom: the total leaves out the first item
Root cause: the loop starts at index 1
Evidence: src/cart.js:3 starts the loop
Reproduction: total([{ price: 5 }]) gives 0
Confidence: high
Fix: start at 0, in src/cart.js
Regression test: test/cart.test.js, run by node --test
Ruled out: none
Risk: none`;

export const FIX_REPORT = `## Fix report
Change: src/cart.js:3 starts at 0
Test: test/cart.test.js, run by node --test
Proof: fails without the fix and passes with it
Commit: on main
Risk: none`;

export const BLOCKED = `## Blocked
Stage: reproduction
Reason: out of calls
Tried: reading
Side effects: none
Next step: ask the user
Needs: a failing case`;

/** A small feature, as blocks for `edit`. */
export const TAX = "@@@ src/tax.js\n@@@\nexport const tax = (sum) => sum / 10;\n";
export const TAX_TEST = `@@@ test/tax.test.js
@@@
import assert from "node:assert";
import test from "node:test";
import { tax } from "../src/tax.js";

test("tax is a tenth", () => assert.equal(tax(50), 5));
`;

export const BUILD_REPORT = `## Build report
Done: the shop knows tax
Files: src/tax.js
Proof: proven
Subject: Add tax
Not done: nothing`;
