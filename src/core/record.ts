import * as v from "valibot";
import { UserError } from "./errors";
import { readText } from "./read";
import { isFields, parseLine } from "./values";

// What we store as JSON is read through its schema.

export type Parsed<Schema extends v.GenericSchema> = v.InferOutput<Schema>;

export const texts = v.array(v.string());
export const optionalText = v.optional(v.string());
export const optionalFlag = v.optional(v.boolean());

export function parsed<Schema extends v.GenericSchema>(schema: Schema, value: unknown): Parsed<Schema> | undefined {
  const result = v.safeParse(schema, value, { abortEarly: true });
  return result.success ? result.output : undefined;
}

/** A record that can be made again, so that a damaged one counts as absent. */
export const readRecord = <Schema extends v.GenericSchema>(path: string, schema: Schema): Parsed<Schema> | undefined =>
  parsed(schema, parseLine(readText(path) ?? ""));

export const damaged = (path: string): UserError =>
  new UserError(`${path} is damaged, or is from a later release. Restore it, or remove it to go on without it.`);

/** A record whose loss the user must hear of. Undefined only when there is no such file. */
export function readOwnRecord<Schema extends v.GenericSchema>(
  path: string,
  schema: Schema,
): Parsed<Schema> | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const record = parsed(schema, parseLine(text));
  if (!record) throw damaged(path);
  return record;
}

/** A file with a record on each line. A line that a crash has torn is no line. */
export const readRecords = <Schema extends v.GenericSchema>(path: string, schema: Schema): Parsed<Schema>[] =>
  (readText(path) ?? "").split("\n").flatMap((line) => parsed(schema, parseLine(line)) ?? []);

/** Values by the paths of files. Valibot's own `record` would drop a file that is named `constructor`. */
export const byPath = <Schema extends v.GenericSchema>(
  schema: Schema,
): v.GenericSchema<Record<string, Parsed<Schema>>> =>
  v.custom((value) => isFields(value) && Object.values(value).every((each) => v.is(schema, each)));
