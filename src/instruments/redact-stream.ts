import { KEY_END, KEY_START, redact } from "../core/redact";
import { decoderFor } from "../core/text";

/** More than the longest secret that a rule matches. */
const OVERLAP = 20_000;
const MAX_HELD = 1_000_000;
const UNCLOSED_KEY = new RegExp(`${KEY_START.source}(?![\\s\\S]*${KEY_END.source})`);

/** Where text can be cut without cutting a secret: after its last whole line, but before a key or a Kubernetes object that is still arriving. */
function safeEnd(text: string): number {
  const from = Math.max(0, text.length - OVERLAP);
  const key = text.slice(from).search(UNCLOSED_KEY);
  const object = text.slice(from).search(/^[ -]*"?apiVersion"?:(?![\s\S]*^(---|[ -]*"?apiVersion"?:))/m);
  return text.lastIndexOf("\n", Math.min(...[key, object].map((at) => (at < 0 ? text.length : from + at)))) + 1;
}

/** Redacts in bounded memory. Each byte is read as one character, so all that is no secret comes out as it went in, but UTF-16 as UTF-8. */
export async function* redactStream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let held: string | undefined;
  let decoder: TextDecoder | undefined;
  for await (const chunk of chunks) {
    decoder ??= decoderFor(chunk);
    const bytes =
      decoder.encoding === "utf-8"
        ? Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
        : Buffer.from(decoder.decode(chunk, { stream: true }));
    const text = (held ?? "") + bytes.toString("latin1");
    const end = safeEnd(text);
    held = text.slice(end);
    if (end > 0) yield Buffer.from(redact(text.slice(0, end)), "latin1");
    if (held.length < MAX_HELD) continue;
    // One endless line: its last word may be half a secret, and what comes before that may be the secret's label.
    const lastWord = held.length - OVERLAP + Math.max(0, held.slice(-OVERLAP).search(/[\s"',][^\s"',]*$/));
    const clean = redact(held.slice(0, lastWord));
    held = clean.slice(-OVERLAP) + held.slice(lastWord);
    yield Buffer.from(clean.slice(0, -OVERLAP), "latin1");
  }
  yield Buffer.from(redact(held ?? ""), "latin1");
}
