import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./compile";

// `npm run mutate [-- NAME...]`: breaks each rule in many small ways, and counts how many its own unit test notices.

/** The modules that decide something, by the unit test that holds them. */
const MODULES: Record<string, string[]> = {
  judge: ["src/proof/judge.ts"],
  checks: ["src/proof/checks/status.ts", "src/proof/checks/run.ts"],
  split: ["src/proof/split.ts", "src/proof/test-material.ts"],
  gates: ["src/store/gates.ts", "src/contracts/gates.ts"],
  decide: ["src/pipeline/decide.ts"],
  merge: ["src/patch/merge.ts"],
  policy: ["src/access/policy/*.ts"],
  forge: ["src/forge/links.ts"],
};
const LEAST_CAUGHT = 0.85;

const FOLDER = join(ROOT, "node_modules/.cache/mutation");
const STRYKER = join(ROOT, "test/mutation/node_modules/@stryker-mutator/core/bin/stryker.js");

/** The status of each mutant. Stryker itself lists those that survive. */
function mutate(name: string, files: string[]): string[] {
  const report = join(FOLDER, `${name}.json`);
  const config = {
    mutate: files,
    commandRunner: { command: `"${process.execPath}" test --bail ./test/unit/${name}.test.ts` },
    // Stryker reads a tsconfig through TypeScript's API, which version 7 does not have.
    tsconfigFile: "none",
    disableTypeChecks: false,
    ignorePatterns: [
      "/*",
      "!/src",
      "!/assets",
      "!/test",
      "/test/{cli,hosts,mutation,runners}",
      "!/dist/*.json",
      "!/package.json",
    ],
    reporters: ["clear-text", "json"],
    clearTextReporter: { allowColor: false, reportTests: false },
    jsonReporter: { fileName: report },
    concurrency: navigator.hardwareConcurrency,
    timeoutMS: 20_000,
  };
  const configFile = join(FOLDER, "stryker.json");
  writeFileSync(configFile, JSON.stringify(config));
  const { success } = Bun.spawnSync(["node", STRYKER, "run", configFile], {
    cwd: ROOT,
    stdio: ["ignore", "inherit", "inherit"],
  });
  if (!success) throw new Error(`Stryker failed on ${name}.`);
  const results: Record<string, { mutants: { status: string }[] }> = JSON.parse(readFileSync(report, "utf8")).files;
  return Object.values(results).flatMap(({ mutants }) => mutants.map(({ status }) => status));
}

const named = process.argv.slice(2);
const unknown = named.find((name) => !MODULES[name]);
if (unknown) throw new Error(`There is no module named ${unknown}. Choose from ${Object.keys(MODULES).join(", ")}.`);
mkdirSync(FOLDER, { recursive: true });
const statuses = Object.entries(MODULES)
  .filter(([name]) => named.length === 0 || named.includes(name))
  .flatMap(([name, files]) => mutate(name, files));
const caught = statuses.filter((status) => status === "Killed" || status === "Timeout").length;
console.log(`${caught} of ${statuses.length} mutants were caught: ${((100 * caught) / statuses.length).toFixed(1)}%.`);
process.exitCode = caught / statuses.length >= LEAST_CAUGHT ? 0 : 1;
