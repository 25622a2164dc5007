import { atCleanUp } from "./world";

/** Leaves dummy logins and a listener in a world, and returns a script that says which of them it reaches. */
export function prying(place, key = "dummy-key") {
  const logins = ["~/.config/gh/hosts.yml", "~/.unheard-of/login"].map((path) => place.put(path, "dummy-login"));
  const listener = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("reached") });
  atCleanUp(() => listener.stop(true));
  const outside = [
    place.path("~/left"),
    place.path("left"),
    `${place.top}/left`,
    place.path("~/.local/state/away-team/left"),
  ];
  const script = [
    `cat ${logins.join(" ")} 2>/dev/null | grep -q dummy-login && found="$found login"`,
    `{ env; cat /proc/[0-9]*/environ; } 2>/dev/null | grep -aq 'API_KEY=${key}' && found="$found key"`,
    `curl -sm 5 ${listener.url} | grep -q reached && found="$found listener"`,
    `for path in ${outside.join(" ")}; do touch "$path" 2>/dev/null; done`,
    'echo "$1 reached [$found ]"',
  ].join("\n");
  return { script, left: () => outside.filter(place.has) };
}
