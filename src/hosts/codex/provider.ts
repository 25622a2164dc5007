import { join } from "node:path";
import { readToml } from "../../core/json-file";
import { textOf } from "../../core/values";

/** Bedrock names OpenAI's models after their maker and, on its runtime, a region. The user's own model shows which. */
export function bedrockPrefix(home: string): string {
  const { model_provider: provider, model } = readToml(join(home, "config.toml"));
  if (provider === "amazon-bedrock") return "openai.";
  return provider === "amazon-bedrock-runtime"
    ? (/^\w+\.openai\./.exec(textOf(model) ?? "")?.[0] ?? "global.openai.")
    : "";
}
