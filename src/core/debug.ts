import { quoteShell } from "./quote";
import { clip, printable } from "./values";

// `--debug`: one line on standard error for each program that is run.

let clean: ((text: string) => string) | undefined;

/** `redact` is handed in, so that the hook never loads it. */
export function startDebugging(redact: (text: string) => string): void {
  clean = redact;
}

/** Call this as a program starts, and what it returns once that has ended. */
export function debugRun(argv: string[]): (exitCode: number | null) => void {
  const began = performance.now();
  return (exitCode) => {
    if (!clean) return;
    const command = clip(printable(clean(argv.map(quoteShell).join(" "))), 600);
    process.stderr.write(
      `debug: exit ${exitCode ?? "unknown"} in ${Math.round(performance.now() - began)} ms: ${command}\n`,
    );
  };
}
