import { readSync } from "node:fs";
import { type Fields, parseLine } from "../core/values";

const MAX_PAYLOAD = 1_000_000;
/** Copilot names the agent after the tool's input, so reading goes on well past the limit to learn who is calling. */
const MAX_READ = 32 * MAX_PAYLOAD;
const WAIT_MS = 700;
const FIRST_READ = 65_536;

export type OpenStream = () => AsyncIterable<Uint8Array>;

export interface Input {
  payload: Fields;
  /** Why a tool call in this payload cannot be checked. */
  problem?: string | undefined;
}

/** Saves what can be read of the caller from a payload that does not parse. */
function salvage(text: string): Fields {
  const agent = /"agent_?[tT]ype": ?"([^"]{1,200})"/.exec(text)?.[1];
  return { agent_type: agent, agentType: agent };
}

function firstBytes(): Uint8Array {
  const bytes = new Uint8Array(FIRST_READ);
  try {
    return bytes.subarray(0, readSync(0, bytes));
  } catch {
    // A pipe that does not block has nothing yet. The stream waits for it.
    return new Uint8Array();
  }
}

/** Input that has begun and stays open is not waited for: a hook that times out lets the call through. */
async function readRest(first: Uint8Array, stream: AsyncIterable<Uint8Array>): Promise<Input> {
  const decoder = new TextDecoder();
  let text = decoder.decode(first, { stream: true });
  let size = first.length;
  const read = async (): Promise<void> => {
    for await (const chunk of stream) {
      text += decoder.decode(chunk, { stream: true });
      size += chunk.length;
      if (size > MAX_READ) return;
    }
  };
  await Promise.race([read().catch(() => {}), new Promise((resolve) => setTimeout(resolve, WAIT_MS))]);
  const payload = size > MAX_READ ? undefined : parseLine(text);
  const problem =
    size > MAX_PAYLOAD ? "it is over 1 MB" : payload ? undefined : "the hook's input is not a JSON object";
  return { payload: payload ?? salvage(text), problem };
}

/** Reads standard input. Most payloads come whole in one read, which spares the cost of opening a stream. */
export async function readInput(openStdin: OpenStream): Promise<Input> {
  const first = firstBytes();
  const payload = parseLine(new TextDecoder().decode(first));
  return payload ? { payload } : readRest(first, openStdin());
}
