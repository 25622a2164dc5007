// A reporter for Mocha. It writes each outcome as a line of JSON.
const { appendFileSync } = require("node:fs");
const { relative } = require("node:path");

const write = (event) => appendFileSync(__filename.replace(/\.mocha\.cjs$/, ""), `${JSON.stringify(event)}\n`);

module.exports = function Reporter(runner) {
  const record = (status) => (test, error) => {
    const message = error ? String(error.stack || error.message) : "";
    const file = test.file && relative(process.cwd(), test.file);
    // A hook's title names the test that it ran for, which a new test would change.
    const id = test.type === "hook" ? test.fullTitle().replace(/ (for|in) ".*"$/, "") : test.fullTitle();
    write({ id, file, status, message, isAside: test.type !== "test" });
    if (error) console.log(`  1) ${id}\n${message}\n`);
  };
  runner.on("pass", record("passed"));
  runner.on("fail", record("failed"));
  runner.on("pending", record("skipped"));
  // An error outside any test makes Mocha give up on the rest.
  runner.once("end", () => write({ isComplete: !runner._abort }));
};
