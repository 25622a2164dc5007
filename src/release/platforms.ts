export const PLATFORMS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-arm64",
  "darwin-x64",
  "windows-x64",
  "windows-arm64",
] as const;
export type Platform = (typeof PLATFORMS)[number];

export const SUMS_FILE = "SHA256SUMS";

const isWindows = (platform: Platform): boolean => platform.startsWith("windows");

/** The name has no version in it, so that one address always gives the latest. */
export const archiveName = (platform: Platform): string =>
  `away-team-${platform}.${isWindows(platform) ? "zip" : "tar.gz"}`;

export const executableName = (platform: Platform): string => (isWindows(platform) ? "away-team.exe" : "away-team");

export function thisPlatform(): Platform | undefined {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const isMusl = process.platform === "linux" && !header.glibcVersionRuntime;
  const name = `${process.platform.replace("win32", "windows")}-${process.arch}${isMusl ? "-musl" : ""}`;
  return PLATFORMS.find((platform) => platform === name);
}
