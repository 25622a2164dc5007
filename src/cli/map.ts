import { UsageError } from "../core/errors";
import { listFiles } from "../core/files";
import { projectRoot } from "../core/read";
import { clip, firstFew } from "../core/values";
import { skeletonOf } from "../instruments/map/skeleton";
import { CODEMAP, type Staleness, stalenessOf } from "../instruments/map/staleness";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, workplace } from "./instrument";
import { print, printJson } from "./terminal";

const CHARACTERS_PER_TOKEN = 4;
const DEFAULT_TOKENS = 2000;
const MIN_TOKENS = 200;

const STATES: Record<Staleness["state"], string> = {
  missing: "does not exist",
  "no-commit": "has no commit: header, so all of it may be stale",
  "unknown-commit": "names a commit that this repository lacks, so all of it may be stale",
  current: "is current",
  stale: "is stale",
};

export const map = command({
  meta: { description: "Print the repository's skeleton, and what is stale in its code map" },
  args: {
    budget: {
      type: "string",
      holds: "number",
      valueHint: "TOKENS",
      description: `The most to print (default ${DEFAULT_TOKENS})`,
    },
    ...IN_FLAG,
    ...JSON_FLAG,
  },
  examples: ["away-team map", "away-team map --budget 500"],
  async run({ flags, machine: outer }) {
    const machine = await workplace(flags, outer);
    const tokens = flags.budget ?? DEFAULT_TOKENS;
    if (tokens < MIN_TOKENS) throw new UsageError(`--budget must be at least ${MIN_TOKENS}.`);
    const root = projectRoot(machine.cwd);
    const files = listFiles(root);
    const codemap = stalenessOf(root, files);
    const stale = [...codemap.sections, { heading: "in no section", changed: codemap.unmapped }].filter(
      ({ changed }) => changed.length > 0,
    );
    const characters = tokens * CHARACTERS_PER_TOKEN;
    const state = clip(
      [
        `${CODEMAP} ${STATES[codemap.state]}.`,
        ...stale.map(({ heading, changed }) => `  ${heading}: ${firstFew(changed, 4)}`),
      ].join("\n"),
      characters / 3,
    );
    const skeleton = await skeletonOf(root, files, characters - state.length - 2);
    return flags.json ? printJson({ codemap, skeleton }) : print(state, ...skeleton);
  },
});
