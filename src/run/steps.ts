import { redact } from "../core/redact";
import { clip, type Fields, firstFew, printable, textOf, unique } from "../core/values";

// What a tool call looks like to the user who waits.

const commandIn = (input: Fields): string =>
  textOf(input.command ?? input.file_path ?? input.path ?? input.pattern) ?? "";

/** The way into a scratch, and the folder of the executable. */
const LONG_PATHS = /cd \S*\/scratch\/\S+ (&&|\|\| exit) |\S*\/scratch\/[\w-]+\/[^\s/]+\/|\S*\/(?=away-team )/g;

const shown = (text: string): string => clip(printable(redact(clip(text, 2000))).replace(LONG_PATHS, ""), 200);

export const detailOf = (input: Fields): string => shown(commandIn(input));

const INSTRUMENT = /\baway-team(?:\.exe)?['"]? +(\w+)(?: +--in[ =]\S+)?([^\n;&|<]*)/g;
const VERBS: Record<string, string> = {
  show: "reading",
  find: "searching for",
  check: "running",
  bisect: "bisecting",
  brief: "studying the report",
  land: "landing",
};

function stepOf(instrument: string, rest: string, command: string): string[] {
  if (instrument === "verify") return [rest.includes("--compare") ? "comparing before and after" : "proving"];
  if (instrument === "edit") {
    const paths = [...command.matchAll(/^@@@ +(.+)$/gm)].map(([, path = ""]) => path);
    return [`editing ${firstFew(unique(paths), 3)}`];
  }
  const verb = VERBS[instrument];
  const takesObject = ["show", "find", "check"].includes(instrument);
  return verb ? [takesObject ? `${verb} ${rest.replace(/^.*? -- /, "").trim()}` : verb] : [];
}

/** A call in plain words, such as "editing src/cart.js, proving". */
export function doingOf(tool: string, input: Fields): string {
  const command = commandIn(input);
  const steps = [...command.matchAll(INSTRUMENT)].flatMap(([, name = "", rest = ""]) => stepOf(name, rest, command));
  if (steps.length > 0) return shown(unique(steps).join(", "));
  if (!command) return tool;
  if (input.command) return shown(`running ${command}`);
  return shown(`${/edit|write|create/i.test(tool) ? "editing" : "reading"} ${command}`);
}
