import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Area } from "../fence/walls";
import { areasAt, copyAreas } from "../fence/walls";
import type { Scratch } from "./records";
import { recordOf } from "./records";
import { baselineOf } from "./work";

/** What an agent's shell may write of its scratch. The instruments keep records beside it, but may not say where it lies. */
export function scratchAreas(scratch: Scratch): Area[] {
  mkdirSync(dirname(scratch.path), { recursive: true });
  // One that is not filled yet must be free to make its git folder.
  const copy = baselineOf(scratch) ? copyAreas(scratch.path) : [];
  return [
    ...areasAt("write", [dirname(scratch.path), scratch.records]),
    ...copy,
    ...areasAt("read", [recordOf(scratch, "scratch")]),
  ];
}
