import { join } from "node:path";
import { readToml } from "../../core/json-file";
import { PRODUCT } from "../../core/roles";
import { type Fields, fieldsOf } from "../../core/values";
import { jsonLines, type Policy, repliesOf } from "../policy";

const REQUESTS = jsonLines(
  { id: 0, method: "initialize", params: { clientInfo: { name: PRODUCT, version: "1" } } },
  { method: "initialized" },
  { id: 1, method: "configRequirements/read" },
  { id: 2, method: "config/read", params: {} },
);

export function turnsHooksOff(config: Fields): boolean {
  const features = fieldsOf(config.features);
  return (features.hooks ?? features.codex_hooks) === false;
}

export const codexPolicy: Policy = {
  async ask(place) {
    const isComplete = (replies: Fields[]): boolean => [1, 2].every((id) => replies.some((each) => each.id === id));
    const replies = await repliesOf(["codex", "app-server"], REQUESTS, place, isComplete);
    const resultOf = (id: number): Fields => fieldsOf(replies.find((each) => each.id === id)?.result);
    const { config, origins } = resultOf(2);
    if (!config) return undefined;
    const required = fieldsOf(resultOf(1).requirements);
    const isUsers = fieldsOf(fieldsOf(fieldsOf(origins)["features.hooks"]).name).type === "user";
    return {
      allow_managed_hooks_only: required.allowManagedHooksOnly,
      features: { ...(!isUsers && fieldsOf(fieldsOf(config).features)), ...fieldsOf(required.featureRequirements) },
    };
  },
  files({ platform, env }) {
    const folder = platform === "win32" ? join(env.ProgramData ?? "C:\\ProgramData", "OpenAI", "Codex") : "/etc/codex";
    return ["requirements.toml", "managed_config.toml", "config.toml"].map((name) => join(folder, name));
  },
  open: readToml,
  blocker(policy) {
    if (policy.allow_managed_hooks_only === true) return "allow_managed_hooks_only";
    return turnsHooksOff(policy) ? "features.hooks = false" : undefined;
  },
};
