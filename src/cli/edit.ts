import { editsIn } from "../instruments/edit";
import { editScratch } from "../scratch/edit";
import { command, DRY_RUN } from "./command";
import { IN_FLAG, workplace } from "./instrument";
import { print, textFrom } from "./terminal";

const MAX_BYTES = 5_000_000;

export const edit = command({
  meta: { description: "Replace lines in a scratch's files, as standard input says" },
  args: { ...IN_FLAG, ...DRY_RUN },
  examples: ["printf '@@@ src/cart.js\\nat = 1\\n@@@\\nat = 0\\n' | away-team edit --in 3f2a9c"],
  async run({ flags, machine }) {
    const edits = editsIn(await textFrom([], "edits", MAX_BYTES));
    const paths = editScratch(edits, await workplace(flags, machine), flags["dry-run"]);
    print(`${flags["dry-run"] ? "Would edit" : "Edited"} ${paths.join(", ")}`);
  },
});
