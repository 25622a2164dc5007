import { asUserError } from "../core/errors";
import { projectRoot } from "../core/read";
import { sumOf } from "../core/values";
import { type Shown, showTarget } from "../instruments/show";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, workplace } from "./instrument";
import { fail, print, printJson } from "./terminal";

const MAX_LINES = 600;

export const show = command({
  meta: { description: "Print a file's outline, or the definition at a line or of a name" },
  operands: "TARGET...",
  args: { ...IN_FLAG, ...JSON_FLAG },
  examples: ["away-team show src/cart.js", "away-team show src/cart.js:3 src/cart.js:total src/cart.js:1-5"],
  async run({ flags, operands, machine: outer }) {
    const machine = await workplace(flags, outer);
    const shown: Shown[] = [];
    const errors: string[] = [];
    const omitted: string[] = [];
    for (const target of new Set(operands)) {
      try {
        if (sumOf(shown, (part) => part.lines.length) >= MAX_LINES) omitted.push(target);
        else shown.push(...(await showTarget(target, [machine.cwd, projectRoot(machine.cwd)])));
      } catch (error) {
        // One mistyped target must not cost the others.
        errors.push(asUserError(error).message);
      }
    }
    const leftOut = (what: string | undefined): string[] => (what ? [`(left out: ${what})`] : []);
    if (flags.json) printJson({ shown, omitted, errors });
    else if (shown.length > 0)
      print(
        ...shown.flatMap((part) => [`## ${part.title}`, ...part.lines, ...leftOut(part.omitted)]),
        ...leftOut(omitted.join(", ")),
      );
    for (const error of errors) fail(error);
    return errors.length > 0 ? 1 : 0;
  },
});
