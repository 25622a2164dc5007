/** Only `*`, `?`, `[...]` and `{a,b}` are special, so `app/(shop)/**` and `[id].js` name what they seem to. */
export function globMatcher(globs: string | string[]): (path: string) => boolean {
  // Loaded on use, as most hook calls match no glob.
  const picomatch = require("picomatch/posix") as typeof import("picomatch");
  const patterns = [globs]
    .flat()
    .map((glob) => glob.replace(/\\.|[()|+!@"]/g, (sign) => (sign[1] ? sign : `\\${sign}`)));
  return picomatch(patterns, { dot: true });
}
