import { join } from "node:path";
import { readJson } from "../../core/json-file";
import type { Machine } from "../../core/machine";
import { fieldsOf } from "../../core/values";
import { managedBlocker, type Policy, repliesOf } from "../policy";

function managedFolder({ platform, env }: Machine): string {
  if (platform === "win32") return join(env.ProgramFiles ?? "C:\\Program Files", "GitHubCopilot");
  return platform === "darwin" ? "/Library/Application Support/GitHubCopilot" : "/etc/github-copilot";
}

export const copilotPolicy: Policy = {
  async ask(place) {
    const request = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "managedSettings.resolve", params: {} });
    const input = `Content-Length: ${request.length}\r\n\r\n${request}`;
    const replies = await repliesOf(["copilot", "--headless", "--stdio", "--no-auto-update"], input, place);
    const { resolved } = fieldsOf(replies.find(({ id }) => id === 1)?.result);
    return resolved ? fieldsOf(fieldsOf(resolved).settings) : undefined;
  },
  files: (machine) => [join(managedFolder(machine), "managed-settings.json")],
  open: readJson,
  blocker: managedBlocker,
};
