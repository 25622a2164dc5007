import type { CheckResult } from "../../instruments/check";

const DENIED =
  /\bEPERM\b|Operation not permitted|PermissionError|\blisten EACCES|Permission denied.*(bind|listen|socket)/i;

/** Codex's sandbox denies `listen`, and so stops every test that starts a server. */
function mayListen(): boolean {
  try {
    Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } }).stop(true);
    return true;
  } catch {
    return false;
  }
}

/** Whether a host's sandbox, and not the code, made this run fail. */
export const isStoppedBySandbox = ({ result, excerpt }: CheckResult): boolean =>
  result !== "passed" && excerpt.some((line) => DENIED.test(line)) && !mayListen();
