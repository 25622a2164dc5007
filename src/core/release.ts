import manifest from "../../package.json";

// Set by scripts/compile.ts. Both are absent when the source is run directly.
declare const BUILD_ID: string | undefined;
declare const REPOSITORY: string | undefined;

export const VERSION: string = manifest.version;

/** A hash of the sources, with the repository. It tells two builds of one version apart. */
export const buildId: string = typeof BUILD_ID === "string" ? BUILD_ID : "source";

/** The address that releases are published under, or "" while there is none. */
export const repository: string = typeof REPOSITORY === "string" ? REPOSITORY : "";

/** Where a release's files are, once the build knows its repository. With no version, the latest. */
export const releaseFolder = (version?: string): string | undefined =>
  repository ? `${repository}/releases/${version ? `download/v${version}` : "latest/download"}` : undefined;
