import { readFileSync } from "node:fs";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { unlessMissing } from "./read";

/** UTF-8, or what a byte order mark says: PowerShell saves a log as UTF-16. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8");

/** A file that a person wrote, or nothing when there is no such file. */
export const readWritten = (path: string): string => unlessMissing(() => decodeText(readFileSync(path))) ?? "";

/** Decodes a stream that starts with this chunk. */
export const decoderFor = (first: Uint8Array): TextDecoder => new TextDecoder(getBOMEncoding(first) ?? "utf-8");
