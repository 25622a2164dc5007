import { existsSync, statSync } from "node:fs";
import { isInside, realPath } from "../core/read";
import { unique } from "../core/values";
import type { Area, Walls } from "./walls";
import { areaAround, resolvedAreas } from "./walls";

function mountOf({ path, access, from = path }: Area): string[] {
  if (access === "read") return ["--ro-bind", from, path];
  if (access === "write") return ["--bind", from, path];
  return statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}

/** An area that is known by a link, as dotfiles often are, needs that link too. */
function linksTo(given: Area[], mounted: Area[]): string[] {
  const paths = unique(given.filter(({ access }) => access === "read" || access === "write").map(({ path }) => path));
  const linked = paths.filter(
    (path) => existsSync(path) && realPath(path) !== path && areaAround(path, mounted)?.access === "empty",
  );
  const outermost = linked.filter((path) => !linked.some((other) => other !== path && isInside(other, path)));
  return outermost.flatMap((path) => ["--symlink", realPath(path), path]);
}

/** Linux's. With processes of its own, the code cannot read another's environment, and leaves nothing running. */
export function bubblewrapArguments(walls: Walls): string[] {
  const areas = resolvedAreas(walls.areas);
  return [
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...(walls.hasNetwork ? [] : ["--unshare-net"]),
    ...areas.flatMap(mountOf),
    ...linksTo(walls.areas, areas),
    "--",
  ];
}
