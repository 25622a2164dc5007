const PREFIXES = [["--net"], ["--net", "--map-current-user", "--keep-caps"]].map((flags) => [
  "unshare",
  ...flags,
  "sh",
  "-c",
  'ip link set lo up && exec "$@"',
  "sh",
]);

/** A command line that runs in a network namespace with nothing but loopback, where the system allows one. */
export function isolated(argv: string[]): string[] {
  const prefix = Bun.which("unshare") ? PREFIXES.find((each) => Bun.spawnSync([...each, "true"]).success) : undefined;
  if (!prefix) console.warn("No network namespace is available, so only their settings keep the hosts on loopback.");
  return [...(prefix ?? []), ...argv];
}
