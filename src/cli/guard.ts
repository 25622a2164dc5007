import { HOST_IDS } from "../core/host-ids";
import { guard as runGuard } from "../hook";
import { DEFAULT_HOST } from "../hosts/registry";
import { command } from "./command";

/** A well-formed hook line never gets here, since main.ts answers it first. This gives `guard` its help and its usage errors. */
export const guard = command({
  meta: { description: "The hook itself: reads a host's payload, and is silent or denies" },
  args: {
    host: { type: "enum", options: HOST_IDS, valueHint: "HOST", description: "Whose payload this is (default claude)" },
    agent: { type: "string", holds: "list", valueHint: "NAME", description: "The caller, when the payload names none" },
    shared: {
      type: "string",
      valueHint: "SCOPE",
      description: "All agents share this hook, so a payload that names none passes",
    },
  },
  examples: [`echo '{"tool_name":"Bash","tool_input":{"command":"rm a"}}' | away-team guard`],
  run: ({ flags }) =>
    runGuard({ host: flags.host ?? DEFAULT_HOST, agents: flags.agent, shared: flags.shared }, Bun.stdin.stream()),
});
