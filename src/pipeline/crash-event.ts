import { type Fields, fieldsOf, parseLine, recordsIn, textOf } from "../core/values";

// A crash reporter's event is mostly libraries' frames, variables and headers. Only its exceptions say where the bug is.

const MAX_FRAMES = 15;

function frameLine(frame: Fields): string {
  const path = frame.abs_path ?? frame.absPath ?? frame.filename;
  const code = textOf(frame.context_line)?.trim();
  return `  File "${path}", line ${frame.lineno ?? frame.lineNo}, in ${frame.function}${code ? `\n    ${code}` : ""}`;
}

function exceptionText({ type, value, stacktrace }: Fields): string {
  const frames = recordsIn(fieldsOf(stacktrace).frames);
  const own = frames.filter((frame) => frame.in_app ?? frame.inApp);
  const kept = (own.length > 0 ? own : frames).slice(-MAX_FRAMES);
  return [`${type}: ${value}`, "Traceback (most recent call last):", ...kept.map(frameLine)].join("\n");
}

/** The exceptions of a Sentry event, with the project's own frames. Undefined for any other text. */
export function crashEventText(text: string): string | undefined {
  const event = parseLine(text.trim());
  // An event as it was sent has `exception`, and one from the API has `entries`.
  const entry = recordsIn(event?.entries).find(({ type }) => type === "exception");
  const given = event?.exception ?? entry?.data;
  const exceptions = recordsIn(fieldsOf(given).values ?? given).filter(({ type }) => type);
  return exceptions.length > 0 ? exceptions.slice(-3).reverse().map(exceptionText).join("\n\n") : undefined;
}
