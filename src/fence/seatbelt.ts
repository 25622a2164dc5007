import type { Area, Walls } from "./walls";
import { resolvedAreas } from "./walls";

const at = (path: string): string => `(subpath ${JSON.stringify(path)})`;

/** Nothing can be put in a path's place here, so what would be is out of reach. */
function rulesOf({ path, access, from }: Area): string[] {
  if (from || access === "empty" || access === "hidden")
    return [`(deny file-read-data file-write* network-outbound ${at(path)})`];
  if (access === "write") return [`(allow file-read* file-write* network-outbound ${at(path)})`];
  return [`(allow file-read* network-outbound ${at(path)})`, `(deny file-write* ${at(path)})`];
}

/** macOS's. It has no loopback of its own to give, so without the network the code shares the machine's. */
export function seatbeltArguments(walls: Walls): string[] {
  const profile = [
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    `(allow file-write* ${at("/dev")})`,
    '(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))',
    "(deny network-outbound (remote unix-socket))",
    ...(walls.hasNetwork
      ? ['(allow network-outbound (literal "/private/var/run/mDNSResponder"))']
      : ["(deny network-outbound (remote ip))", '(allow network-outbound (remote ip "localhost:*"))']),
    ...resolvedAreas([...walls.areas, { path: walls.temp, access: "write" }]).flatMap(rulesOf),
  ];
  return ["-p", profile.join("\n"), "/usr/bin/env", `TMPDIR=${walls.temp}`];
}
