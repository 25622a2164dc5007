import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or what a byte order mark says: PowerShell saves a log as UTF-16. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8");

/** The same, for a stream that starts with this chunk. */
export const decoderFor = (first: Uint8Array): TextDecoder => new TextDecoder(getBOMEncoding(first) ?? "utf-8");
