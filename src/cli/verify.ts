import { quoteShell } from "../core/quote";
import { redact } from "../core/redact";
import { oneLine } from "../core/values";
import { DEFAULT_SECONDS } from "../instruments/check";
import { type Verified, verifyFix } from "../instruments/verify";
import { counted, TIMEOUT_FLAG, verdictLine } from "./check";
import { command, JSON_FLAG } from "./command";
import { print, printJson } from "./terminal";

function proofLine({ reason, base, without, with: fixed }: Verified, words: string[]): string {
  if (reason) return `Not proof: ${reason}.`;
  const before = without?.tests ? counted(without.tests, "failed") : `exit ${without?.exitCode}`;
  const after = fixed?.tests ? counted(fixed.tests, "passed") : "exit 0";
  return oneLine(
    redact(
      `Verified: \`${words.map(quoteShell).join(" ")}\` fails without the fix (${before}, on ${base}), and passes with it (${after}).`,
    ),
  );
}

export const verify = command({
  summary: "Prove a fix: its tests must fail without it, and pass with it",
  operands: "-- COMMAND...",
  flags: {
    base: {
      type: "string",
      hint: "REV",
      description: "The commit before the fix (default HEAD if tracked files are modified, else HEAD~1)",
    },
    test: { type: "list", hint: "PATHS", description: "Count these as tests too, and keep them in both runs" },
    ...TIMEOUT_FLAG,
    ...JSON_FLAG,
  },
  examples: ["away-team verify -- npm test", "away-team verify --base main -- pytest tests/test_cart.py"],
  async run({ flags, operands, machine }) {
    const verified = await verifyFix(
      { command: operands, base: flags.base, tests: flags.test, seconds: flags.timeout ?? DEFAULT_SECONDS },
      machine,
    );
    const proof = proofLine(verified, operands);
    const last = verified.with ?? verified.without;
    if (flags.json) printJson({ proof, ...verified });
    else print(...(last && last.result !== "passed" ? [...last.excerpt, verdictLine(last)] : []), proof);
    return verified.proven ? 0 : 1;
  },
});
