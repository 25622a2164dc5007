import type { Run } from "./execute";

const DENIED =
  /\bEPERM\b|Operation not permitted|PermissionError|\blisten EACCES|Permission denied.*(bind|listen|socket)/i;

/** Codex's sandbox denies `listen`, and so stops every test that starts a server. */
function isInSandbox(): boolean {
  try {
    Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } }).stop(true);
    return false;
  } catch {
    return true;
  }
}

/** Whether a host's sandbox, and not the code, may have made this run fail. Node's test runner loses its tests' output there. */
export const isStoppedBySandbox = ({ result, results, excerpt }: Run): boolean =>
  result !== "passed" && (!results.isComplete || excerpt.some((line) => DENIED.test(line))) && isInSandbox();
