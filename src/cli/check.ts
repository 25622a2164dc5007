import { DEFAULT_SECONDS } from "../instruments/check";
import { verdictLine } from "../instruments/check/verdict";
import { checkInPlace } from "../patch/proof/in-place";
import { proofLines } from "../patch/proof/record";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, TIMEOUT_FLAG, workplace } from "./instrument";
import { print, printJson } from "./terminal";

export const check = command({
  summary: "Run a test or build, and print only what failed",
  operands: "-- COMMAND...",
  flags: { ...IN_FLAG, ...TIMEOUT_FLAG, ...JSON_FLAG },
  examples: ["away-team check -- npm test", "away-team check --timeout 60 -- pytest tests/test_cart.py"],
  async run({ flags, operands, machine }) {
    const launch = { machine: await workplace(flags, machine), seconds: flags.timeout ?? DEFAULT_SECONDS };
    const { checked, proof } = await checkInPlace(operands, launch);
    const lines = typeof proof === "string" ? [`Not proof: ${proof}.`] : proof ? proofLines(proof) : [];
    if (flags.json) printJson({ ...checked, proven: typeof proof === "object", proof: lines.at(-1) ?? null });
    else print(...checked.excerpt, verdictLine(checked), ...lines);
    return checked.exitCode;
  },
});
