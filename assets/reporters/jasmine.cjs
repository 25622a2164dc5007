// A reporter for Jasmine. It writes each outcome as a line of JSON.
const { appendFileSync } = require("node:fs");

const write = (event) => appendFileSync(__filename.replace(/\.jasmine\.cjs$/, ""), `${JSON.stringify(event)}\n`);
const messageOf = ({ failedExpectations }) =>
  failedExpectations.map(({ message, stack }) => `${message}\n${stack}`).join("\n");

function writeOwnFailure(id, result) {
  if (result.failedExpectations.length > 0) write({ id, status: "failed", message: messageOf(result), isAside: true });
}

module.exports = class Reporter {
  jasmineStarted({ totalSpecsDefined }) {
    this.left = totalSpecsDefined;
  }

  specDone(result) {
    this.left--;
    const status = result.status === "passed" || result.status === "failed" ? result.status : "skipped";
    write({ id: result.fullName, status, message: messageOf(result) });
  }

  suiteDone(result) {
    writeOwnFailure(result.fullName, result);
  }

  jasmineDone(result) {
    writeOwnFailure("an error outside any test", result);
    write({ isComplete: this.left <= 0 });
  }
};
