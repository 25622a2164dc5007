import { type Fields, parseLine } from "../core/values";

const MAX_PAYLOAD = 1_000_000;
/** Copilot names the agent after the tool's input, so reading goes on well past the limit to learn who is calling. */
const MAX_READ = 32 * MAX_PAYLOAD;
const WAIT_MS = 700;
/** A shared hook sees other agents' calls too, so it waits longer before it refuses. No host's own limit is this short. */
const SHARED_WAIT_MS = 8000;

export interface Input {
  payload: Fields;
  /** Why a tool call in this payload cannot be checked. */
  problem?: string | undefined;
  /** The payload had not arrived in time. */
  isLate: boolean;
}

/** Saves what can be read of the caller from a payload that does not parse. */
function salvage(text: string): Fields {
  const agent = /"agent_?[tT]ype": ?"([^"]{1,200})"/.exec(text)?.[1];
  return { agent_type: agent, agentType: agent };
}

/** Reads the payload. A stream that stays open is not waited for: a hook that times out lets the call through. */
export async function readInput(stream: AsyncIterable<Uint8Array>, isShared: boolean): Promise<Input> {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  const read = async (): Promise<void> => {
    for await (const chunk of stream) {
      text += decoder.decode(chunk, { stream: true });
      size += chunk.length;
      if (size > MAX_READ) return;
    }
  };
  const ending = read().then(
    () => "ended",
    () => "failed",
  );
  const deadline = Date.now() + (isShared ? SHARED_WAIT_MS : 0);
  let state: string;
  do state = await Promise.race([ending, new Promise<string>((resolve) => setTimeout(resolve, WAIT_MS, "open"))]);
  while (state === "open" && !parseLine(text) && Date.now() < deadline);
  const payload = size > MAX_READ ? undefined : parseLine(text);
  const unparsed = payload ? undefined : "the hook's input is not a JSON object";
  const problem = size > MAX_PAYLOAD ? "it is over 1 MB" : unparsed;
  return { payload: payload ?? salvage(text), problem, isLate: state !== "ended" && !payload };
}
