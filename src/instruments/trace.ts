import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isTest, listFiles } from "../core/files";
import { tempFolder } from "../core/machine";
import { type Launch, runLimited } from "../core/process";
import { isInside, listFolder, projectRoot, readText, slashed } from "../core/read";
import { parseLine, recordsIn, textOrEmpty } from "../core/values";
import { removeTree } from "../core/write";
import { runCheck } from "./check";
import type { CheckResult } from "./check/result";

// Which of the project's functions a command reaches, by each language's own coverage.

const PYTHON = `import atexit, os, sys, threading
seen = {}
def note(frame, event, _arg):
    if event == "call": seen[frame.f_code] = None
def save():
    sys.setprofile(None)
    with open(os.path.join(os.path.dirname(__file__), "python.txt"), "a") as file:
        for code in list(seen):
            if code.co_flags & 2: print(os.path.abspath(code.co_filename), getattr(code, "co_qualname", code.co_name), sep="\\t", file=file)
atexit.register(save)
threading.setprofile(note)
sys.setprofile(note)
`;

type Reached = [file: string, name: string];

const inPython = (folder: string): Reached[] =>
  (readText(join(folder, "python.txt")) ?? "")
    .split("\n")
    .map((line) => line.replaceAll(".<locals>", "").split("\t") as Reached);

const inNode = (folder: string): Reached[] =>
  listFolder(folder)
    .filter((name) => name.startsWith("coverage-"))
    .flatMap((name) => recordsIn(parseLine(readFileSync(join(folder, name), "utf8"))?.result))
    .flatMap(({ url, functions }) => {
      const address = textOrEmpty(url);
      const file = address.startsWith("file:") ? fileURLToPath(address) : address;
      return recordsIn(functions)
        .filter(({ ranges }) => recordsIn(ranges)[0]?.count)
        .map(({ functionName }): Reached => [file, textOrEmpty(functionName)]);
    });

async function inGo(folder: string, launch: Launch, root: string): Promise<Reached[]> {
  if (!readText(join(folder, "go.txt"))) return [];
  const { stdout } = await runLimited(["go", "tool", "cover", `-func=${join(folder, "go.txt")}`], launch);
  const module = /^module (\S+)/m.exec(readText(join(root, "go.mod")) ?? "")?.[1] ?? "";
  return [...stdout.matchAll(/^(\S+):\d+:\s+(\w+)\s+(?!0\.0%)\d/gm)].map(([, file = "", name = ""]) => [
    file.replace(module, root),
    name,
  ]);
}

export async function traced(
  command: string[],
  launch: Launch,
): Promise<{ checked: CheckResult; reached: Set<string> }> {
  const { env, cwd } = launch.machine;
  const folder = mkdtempSync(join(tempFolder(launch.machine), "away-team-trace-"));
  try {
    writeFileSync(join(folder, "sitecustomize.py"), PYTHON);
    const tracing = {
      NODE_V8_COVERAGE: folder,
      PYTHONPATH: [folder, env.PYTHONPATH].filter(Boolean).join(delimiter),
      GOFLAGS: `${env.GOFLAGS ?? ""} -coverpkg=./... -coverprofile=${join(folder, "go.txt")}`,
    };
    const checked = await runCheck(command, { ...launch, env: tracing });
    const root = projectRoot(cwd);
    const own = new Set(listFiles(root).filter((path) => !isTest(path)));
    const all = [...inPython(folder), ...inNode(folder), ...(await inGo(folder, launch, root))];
    const named = all.filter(
      ([file, name]) => /^[\w$.]+$/.test(name ?? "") && isInside(root, file) && own.has(slashed(root, file)),
    );
    return { checked, reached: new Set(named.map(([file, name]) => `${slashed(root, file)}:${name}`)) };
  } finally {
    removeTree(folder);
  }
}

const byFile = (places: string[]): string[] =>
  [...Map.groupBy(places.slice(0, 120), (place) => place.slice(0, place.lastIndexOf(":")))].map(
    ([file, own]) => `  ${file}: ${own.map((place) => place.slice(file.length + 1)).join(" ")}`,
  );

export function traceLines(reached: Set<string>, twin: Set<string> | undefined): string[] {
  if (reached.size === 0) return ["It reached no function of the project that could be traced."];
  if (!twin) return ["Reached:", ...byFile([...reached])];
  const parts = {
    "Reached, and not by the twin:": reached.difference(twin),
    "Reached only by the twin:": twin.difference(reached),
    "Reached by both:": reached.intersection(twin),
  };
  return Object.entries(parts).flatMap(([title, places]) => (places.size > 0 ? [title, ...byFile([...places])] : []));
}
