const MAX = { tests: 2000, lines: 200 };

/** With -v, Go prints a test's messages as it runs, and its result only when all its siblings have ended. */
export class GoMessages {
  private readonly byTest = new Map<string, string[]>();
  private running: string | undefined;

  /** Takes a line of a log. For the result of a test, it returns what that test printed. */
  take(line: string): string[] {
    const [, step, test = ""] = /^\s*(===|---) [A-Z]+:? +(\S+)/.exec(line) ?? [];
    if (step) this.running = step === "===" ? test : undefined;
    if (!step && this.running && line.startsWith("    ") && this.byTest.size < MAX.tests) {
      const lines = this.byTest.getOrInsert(this.running, []);
      if (lines.push(line) > MAX.lines) lines.shift();
    }
    const printed = step === "---" ? this.byTest.get(test) : undefined;
    if (printed) this.byTest.delete(test);
    return printed ?? [];
  }
}
