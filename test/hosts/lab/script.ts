import { REGRESSION_TEST } from "../../support/shop";

// One scenario format for all hosts. A scenario maps names to scripts, and a conversation plays the script whose
// `@@name` comes first in its messages. Each step is one model turn: a text, an action, or actions sent together.

export const shell = (command) => ({ kind: "shell", command });

/** Creates a file with the host's own edit tool. */
export const create = (path, content) => ({ kind: "create", path, content });

/** Calls an agent that plays `script`, and waits for it. `extra` goes into the host's call as it is. */
export const delegate = (agent, script, brief = "", extra = {}) => ({
  kind: "delegate",
  agent,
  script,
  brief: `@@${script}\n${brief}`,
  extra,
});

/** Calls a tool by the host's own name for it. */
export const tool = (name, input) => ({ kind: "tool", name, input });

/** The path of the scratch that an agent was told of. One whose shell starts there is told none. */
export const scratchIn = ({ text }) => [...text.matchAll(/Your scratch: (\S+)/g)].at(-1)?.[1];

/** The flag with which that agent points an instrument at its scratch. */
export const inFlag = (seen) => (scratchIn(seen) ? `--in ${scratchIn(seen).split("/").at(-2)}` : "");

/** The steps in which an investigator proves the shop's fix in its scratch. */
export const proving = (own, test = REGRESSION_TEST) => [
  (seen) =>
    shell(`${own} edit ${inFlag(seen)} <<'EOF'
@@@ src/cart.js
at = 1
@@@
at = 0
EOF`),
  (seen) => shell(`${own} edit ${inFlag(seen)} <<'EOF'\n@@@ test/cart.test.js\n@@@\n${test}\nEOF`),
  (seen) => shell(`${own} verify ${inFlag(seen)} --repeat 1 -- node --test`),
];

/** The step in which an agent makes these edits in its scratch, and proves them. */
export const building =
  ({ installed }, edits) =>
  (seen) => {
    const own = (verb) => `${installed} ${verb} ${inFlag(seen)}`;
    return shell(`${own("edit")} <<'EOF'\n${edits}EOF\n${own("verify")} --repeat 1 -- node --test test/tax.test.js`);
  };

export const sse = (events) =>
  new Response(
    events
      .map(
        (event) =>
          `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`,
      )
      .join(""),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );

/** All the text in a value of any shape. */
export const textIn = (value) =>
  typeof value === "string"
    ? value
    : Object.values(value ?? {})
        .map(textIn)
        .filter(Boolean)
        .join("\n");
