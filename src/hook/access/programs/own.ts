import type { Rule } from "../call";
import { does, family, reads, type Table } from "./rules";

const runsTests: Rule = (call) => {
  call.does("run");
  return call.exec(call.options({ valued: "--timeout --base --test", ordered: true }).operands);
};

const changesSetup: Rule = (call) => (call.options().has("--dry-run --check --help") ? undefined : call.does("setup"));

export const OWN_COMMANDS: Table = {
  "away-team": family(
    {
      "brief show redact map explain status doctor cost reports help completions": reads,
      "(none)": (call) => (call.options().has("--yes -y --target") ? call.does("setup") : undefined),
      "check verify": runsTests,
      // Notes are the one thing that a read-only agent may leave behind.
      memory: family({ "(none) add show": reads }, { otherwise: changesSetup }),
      crew: family(
        {
          "(none) list roles health check": reads,
          tune: (call) => (call.options().has("--apply") ? changesSetup(call) : undefined),
        },
        { otherwise: changesSetup },
      ),
      "run triage": does("setup"),
    },
    { otherwise: changesSetup },
  ),
};
