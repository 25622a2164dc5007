import { anyOf } from "../../core/quote";
import { sumOf } from "../../core/values";
import type { TestCounts } from "./result";

// How runners' logs look. This only shortens a log for a reader; a patch's verdict comes from `runners`.

/** How one kind of failure looks in a log. */
export interface FailureShape {
  start: RegExp;
  /** The first line that is no longer part of it. */
  end: RegExp;
  /** When set, only such lines are kept: the rest is source code or captured output. */
  keep?: RegExp;
  /** Lines that come just before the start and belong to it. */
  lead?: RegExp;
  /** The runner itself died, or the code did not build. */
  fatal?: true;
}

const BLANK = /^\s*$/;
const UNINDENTED = /^\S/;

export const FAILURE_SHAPES: FailureShape[] = [
  // pytest, then its one-line summaries
  {
    start: /^_+ (?!_ )\S.* _+$/,
    end: /^(={3,}|!{3,}|-+ Captured|\d+ (failed|error))/,
    keep: /^(E |>|\S+:\d+:( |$)|\s*File "|[\w.]+(Error|Exception|Failure)|Expected|Got)/,
  },
  { start: /^(FAILED|ERROR) \S+\.py\b/, end: /^/ },
  // unittest, and any Python traceback
  { start: /^(FAIL|ERROR): \S+ \(/, end: /^(={20,}|Ran \d+ test|Std(out|err):)/ },
  // node:test, as TAP and as its spec reporter
  { start: /^\s*not ok \d+ (?!.*# (TODO|SKIP))/, end: /^\s*(\.\.\.$|ok \d|# |1\.\.)/, lead: /^#/ },
  { start: /^\s*✖ (?!failing tests)/, end: /^(\s*[✔▶ℹ﹣]|test at |✖ failing)/ },
  // Vitest, Jest and Bun
  { start: /^ FAIL {2,}\S/, end: /^(⎯{3}| Test Files )/ },
  {
    start: /^⎯+ (Unhandled (Rejection|Error)|Uncaught Exception|Startup Error) ⎯/,
    end: /^(⎯{3}| Test Files )/,
    fatal: true,
  },
  { start: /^ {2}● (?!Console$)/, end: /^( ?(PASS|FAIL) |Test Suites:|Summary of all| {2}● Console)/ },
  { start: /^\(fail\) /, end: /^/, lead: /^(error:|Expected|Received|[-+] |\s+at |\s*$)/ },
  // go test
  { start: /^\s*--- FAIL: /, end: /^(\S|\s*--- )/ },
  { start: /^(panic: |fatal error: |WARNING: DATA RACE)/, end: /^(FAIL|ok |exit status|=====)/, fatal: true },
  { start: /^\S+\.go:\d+:\d+: (?!warning|note)/, end: UNINDENTED, fatal: true },
  // cargo test prints what a test logged, then its panic
  { start: /^---- .* stdout ----$/, end: /^(failures:|note: run with)/, keep: /^(Error: |note: test did not)/ },
  {
    start: /^\s*thread '.*'( \(\d+\))? (panicked at|has overflowed)/,
    end: /^\s*($|note: (run with|Some details)|failures:|test )/,
  },
  {
    start: /^error(\[E\d+\])?: (?!test (run )?failed|no tests to run|could not compile|\d+ targets? failed|expect\()/,
    end: BLANK,
  },
  { start: /^\s+(FAIL|SIG\w+|TIMEOUT|ABORT) \[ *[\d.]+s\] /, end: /^/ },
  // ctest, GoogleTest, Catch2, doctest and Unity
  { start: /^ *\d+\/\d+ Test +#\d+: .*(\*\*\*(?!Skipped)|aborted)/, end: /^ *(Start +\d+:|\d+\/\d+ Test )/ },
  { start: /^\[ {2}FAILED {2}\] \S+.* \(\d+ ms\)$/, end: /^/, lead: /^(?!\[[ =-]\S* *\S* *\])/ },
  { start: /^\S+:\d+: (FAILED:|(FATAL )?ERROR: )/, end: /^[-=]{20}/ },
  { start: /^\S+:\d+:\w+:FAIL/, end: /^/ },
  // Python's doctest
  { start: /^File ".*", line \d+, in \S+$/, end: /^\*{20}/ },
  // Maven and Gradle
  { start: /^(?!.*Tests run:).*<<< (FAILURE|ERROR)!/, end: /^(\s*$|\[(INFO|ERROR|WARN))/ },
  { start: /^\[ERROR\] (COMPILATION ERROR|\S+:\[\d+,\d+\])/, end: /^\[/, fatal: true },
  { start: /^\S.* > .* FAILED$/, end: BLANK },
  { start: /^e: \S+/, end: UNINDENTED, fatal: true },
  // RSpec, Minitest, Mocha, PHPUnit and dotnet test
  {
    start: /^( {1,3}\d+\) \S|\d+\) \S+::|(Failure|Error):$)/,
    end: /^(Finished in|Failed examples|FAILURES!|ERRORS!|There w(as|ere) \d|--$|\d+ runs, )/,
  },
  { start: /^An error occurred while loading /, end: /^(No examples|Finished in)/, fatal: true },
  {
    start: /^ {2}Failed \S.* \[[<\d][^\]]*\]$/,
    end: /^( {2}(Passed|Skipped|Standard Output)|(Test Run|Total tests|Results File))/,
  },
  // Compilers, and runtimes that die
  { start: /^\S+(:\d+(:\d+)?|\(\d+,\d+\)):? (- )?(fatal )?error\b/, end: UNINDENTED, fatal: true },
  {
    start: anyOf([
      /^(# )?.{0,80}(Segmentation fault|core dumped|OutOfMemoryError|AddressSanitizer:|forked VM terminated|\(signal: \d+, SIG)/,
      /^(# )?(FATAL ERROR|Fatal (Python )?error|PHP Fatal error|fatal runtime error|Killed$|INTERNALERROR> \w+Error|Exception in thread)/,
    ]),
    end: /^(?!\s+(at |File )|Current thread|$)/,
    fatal: true,
  },
];

/** Lines that say nothing about the project. */
export const NOISE = [
  /^\s*(duration_ms:|type: '|failureType:|code: 'ERR_|generatedMessage:|---$|-{20,}$|stack: \|-$|\.\.\. \d+ more$)/,
  /^\s*# Subtest: /,
  /^\[( RUN| +OK |[-=]{10})|:PASS$|^\s*# \S*\/gems\//,
  /Clock skew detected|has modification time .* in the future/,
  // The source around a frame, which `show` prints when it is wanted
  /^\s+\d* ?\|( |$)/,
  /node:(internal|async_hooks)|^\s*(at|❯) (.*node_modules|new Promise)/,
  /^\s*at (java\.base|org\.(junit|apache\.maven|gradle|opentest4j)|jdk\.|sun\.|System\.)/,
  /\/rustc\/|^\s+\d+: (<?(core|std|alloc|__rustc)::|<fn|rust_begin)|^stack backtrace:/,
  /\/src\/(runtime|testing)\/|^(testing\.|created by testing|panic\(\{)/,
  /site-packages\/(_pytest|pluggy)\//,
];

const sum = (line: string, pattern: RegExp): number => sumOf(line.matchAll(pattern), ([, count]) => Number(count));
const worded = (line: string): TestCounts => ({
  passed: sum(line, /(\d+) pass/g),
  failed: sum(line, /(\d+) (?:fail|error)/g),
  skipped: sum(line, /(\d+) (?:skip|ignored|pending|todo|xfailed|deselected)/g),
});

/** For a summary that gives the total first. */
function fromTotal(line: string): TestCounts {
  const count = (names: string): number =>
    sum(line, new RegExp(line.includes(": ") ? `(?:${names}): +(\\d+)` : `(\\d+) (?:${names})`, "gi"));
  const failed = count("failures?|errors?|failed");
  const skipped = count("skipped|skips|pending|ignored|incomplete");
  return { passed: Math.max(0, Number(/\d+/.exec(line)?.[0]) - failed - skipped), failed, skipped };
}

const NONE = (): TestCounts => ({ passed: 0, failed: 0 });

/** The lines in which runners count their tests. */
export const SUMMARIES: [RegExp, (line: string) => TestCounts][] = [
  [/^(=+ )?(\d+ (passed|failed|errors?|skipped|deselected|warnings?|xfailed)\b.*|no tests ran) in [\d.]+s/, worded],
  [/^\s*Tests:? +(\d+ (passed|failed|skipped|total|todo)|no tests)/, worded],
  [/^test result: /, worded],
  [/^\s+Summary \[.*\] \d+(\/\d+)? tests? run: /, worded],
  [
    /^\d+% tests passed, \d+ tests failed out of/,
    (line) => ({
      passed: sum(line, /out of (\d+)/g) - sum(line, /(\d+) tests failed/g),
      failed: sum(line, /(\d+) tests failed/g),
      unit: "program",
    }),
  ],
  [
    /^\[ {2}(PASSED|FAILED) {2}\] \d+ tests?[.,]/,
    (line) => ({ passed: sum(line, /PASSED.*?(\d+)/g), failed: sum(line, /FAILED.*?(\d+)/g) }),
  ],
  [/^(\[doctest\] )?test cases: +\d+ +\|/, worded],
  [/^All tests passed \(/, (line) => ({ passed: sum(line, /(\d+) test case/g), failed: 0 })],
  // Gradle counts its tests only when some fail.
  [
    /^> Task \S*:(test|\w+Test)( UP-TO-DATE| FROM-CACHE| NO-SOURCE)?$/,
    (line) => ({ passed: Number(!line.endsWith("NO-SOURCE")), failed: 0, unit: "task" }),
  ],
  [/^ {1,2}\d+ (pass|fail)(ing)?( \(.*)?$/, worded],
  [
    /^[#ℹ] (pass|fail|cancelled) +\d+$/,
    (line) => ({ passed: sum(line, /pass +(\d+)/g), failed: sum(line, /(?:fail|cancelled) +(\d+)/g) }),
  ],
  [
    /^(ok {2}|FAIL|\? {3})\t\S+/,
    (line) => ({
      passed: Number(/^ok(?!.*no tests to run)/.test(line)),
      failed: Number(/^FAIL.*\ds$/.test(line)),
      unit: "package",
    }),
  ],
  [/^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$/, fromTotal],
  [
    /^(\d+ (examples?|runs|tests?( completed)?), \d|\d+ Tests \d+ Failures|Tests: \d+, Assertions|OK \(\d+ test|Ran \d+ tests? in )/,
    fromTotal,
  ],
  [
    /^FAILED \((failures|errors)=/,
    (line) => ({ passed: -sum(line, /(?:failures|errors)=(\d+)/g), failed: sum(line, /(?:failures|errors)=(\d+)/g) }),
  ],
  [/^OK \(skipped=/, (line) => ({ passed: -sum(line, /skipped=(\d+)/g), failed: 0 })],
  [
    /^(Passed|Failed)! +- /,
    (line) => ({
      passed: sum(line, /Passed: +(\d+)/g),
      failed: sum(line, /Failed: +(\d+)/g),
      skipped: sum(line, /Skipped: +(\d+)/g),
    }),
  ],
  [
    /^Test summary: total: /,
    (line) => ({ passed: sum(line, /succeeded: (\d+)/g), failed: sum(line, /failed: (\d+)/g) }),
  ],
  [
    /^(\[\w+\] )?No tests?( files)? (found|were found|to run|executed|matches|is available)|^error: no tests to run/,
    NONE,
  ],
];

/** In a log of no known format, the lines that are worth a look. */
export const ERROR_LINE =
  /(Error|Exception)\b|\b(error|ERROR|[Ff]atal|FATAL|[Ff]ail(ed|ure)?|FAIL(ED|URE)?|[Aa]ssert(ion)?|Traceback|not found|denied)\b/;
