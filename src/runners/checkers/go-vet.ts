import { commandAt } from "../command";
import { findingsInLog } from "../formats/findings";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

export const goVet: Runner = {
  name: "go vet",
  kind: "lint",
  recognises: startsAs("go vet"),
  reporting: (command) => command,
  results: (ran) => findingsInLog({ ...ran, log: ran.log.replace(/^vet: /gm, "") }),
  usual: ({ folder, has }) => (has("go.mod") ? [commandAt(folder, ["go", "vet", "./..."])] : undefined),
};
