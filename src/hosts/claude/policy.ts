import { readJson } from "../../core/json-file";
import { fieldsOf, recordsIn } from "../../core/values";
import { jsonLines, managedBlocker, type Policy, repliesOf } from "../policy";
import { managedFiles } from "./settings";

/** With none of the user's settings loaded, none of their hooks or servers starts. */
const COMMAND = [
  ...["claude", "-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"],
  ...["--no-session-persistence", "--setting-sources="],
];

export const claudePolicy: Policy = {
  async ask(place) {
    const request = { type: "control_request", request_id: "1", request: { subtype: "get_settings" } };
    const replies = await repliesOf(COMMAND, jsonLines(request), place);
    const { sources } = fieldsOf(fieldsOf(replies.find(({ type }) => type === "control_response")?.response).response);
    const managed = recordsIn(sources).find(({ source }) => source === "policySettings");
    return sources ? fieldsOf(managed?.settings) : undefined;
  },
  files: managedFiles,
  open: readJson,
  blocker: managedBlocker,
};
