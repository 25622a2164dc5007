import { tryGit } from "../core/git";
import type { CheckResult } from "../instruments/check/result";

const DENIED =
  /\bEPERM\b|Operation not permitted|PermissionError|\blisten EACCES|Permission denied.*(bind|listen|socket)/i;

const STARTS_SERVERS =
  "\\.[lL]isten\\(|createServer|supertest|httptest|HTTPServer|ServerSocket|TcpListener|live_server";

/** Codex's sandbox denies `listen`, and so stops every test that starts a server. */
export function isInSandbox(): boolean {
  try {
    Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } }).stop(true);
    return false;
  } catch {
    return true;
  }
}

/**
 * Whether a host's sandbox, and not the code, may have made this run fail. Node's test runner loses its tests' output there,
 * so a failure that does not say why counts too, in a project that starts servers.
 */
export function isStoppedBySandbox({ result, excerpt }: CheckResult, tree: string): boolean {
  if (result === "passed" || !isInSandbox()) return false;
  if (excerpt.some((line) => DENIED.test(line))) return true;
  const isSilent = !excerpt.some((line) => /assert|expect|[a-z]Error\b/i.test(line));
  return isSilent && tryGit(tree, "grep", "-qIE", "--untracked", STARTS_SERVERS, "--", ":!*.md") !== undefined;
}
