import { statSync } from "node:fs";
import { readText } from "../../core/read";
import { type Fields, fieldsOf, textOf } from "../../core/values";
import { failedAside, type Outcome } from "../results";

/** Every element of this name, at any depth. */
export function elementsNamed(name: string, element: unknown): Fields[] {
  return Object.entries(fieldsOf(element)).flatMap(([key, inner]) =>
    [inner].flat().flatMap((each) => (key === name ? [fieldsOf(each)] : elementsNamed(name, each))),
  );
}

/** Undefined when there is no such file, or its writer died. */
export function readXml(file: string): unknown {
  const text = readText(file);
  try {
    return text ? Bun.XML.parse(text) : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function textIn(element: unknown): string {
  const { "@message": message, "#text": text } = fieldsOf(element);
  return textOf(element) ?? textOf(text) ?? textOf(message) ?? "";
}

function outcomesOfCase(test: Fields): Outcome[] {
  const id = [test["@classname"], test["@name"]].map(textOf).filter(Boolean).join("::");
  const file = textOf(test["@file"]);
  const [first, ...further] = [test.failure ?? [], test.error ?? []].flat().map(textIn);
  if (first === undefined) return [{ id, file, status: "skipped" in test ? "skipped" : "passed", message: "" }];
  const message = [first, textIn(test["system-out"])].join("\n");
  return [{ id, file, status: "failed", message }, ...further.map((each) => failedAside(`${id}, once more`, each))];
}

/** The tests in a JUnit XML file. */
export function junitOutcomes(file: string): Outcome[] | undefined {
  const report = readXml(file);
  return report === undefined ? undefined : elementsNamed("testcase", report).flatMap(outcomesOfCase);
}

/** The same for a build tool that writes a file for each class, wherever it likes. */
export function junitOutcomesBelow(folder: string, glob: string, since: number): Outcome[] {
  const files = [...new Bun.Glob(glob).scanSync({ cwd: folder, absolute: true })].sort();
  return files.filter((file) => statSync(file).mtimeMs >= since).flatMap((file) => junitOutcomes(file) ?? []);
}
