import { HOST_IDS } from "../../core/host-ids";
import type { Call } from "../call";
import { UNKNOWN } from "../effects";
import { does, family, isOneOf, runs, type Table, when } from "./rules";
import { wrapper } from "./wrappers";

/** An id that this same call has looked up by a name or a port is a pattern too. */
export function endProcesses(call: Call, ids: string[]): void {
  const isFound = call.site.analysis.hasListedProcesses && ids.some((id) => id.includes(UNKNOWN));
  call.does(isFound || ids.some((id) => id === "-1" || id === "0") ? "kill" : "run");
}

function kill(call: Call): void {
  const [first = "", ...rest] = call.args;
  if (/^-(0|l|L)$/.test(first) || (first === "-s" && rest[0] === "0")) return call.does("run");
  if (/^-[sn]$/.test(first)) return endProcesses(call, rest.slice(1));
  endProcesses(call, first.startsWith("-") && rest.length > 0 ? rest : call.args);
}

const services = (call: Call): void => {
  const has = (verbs: string): boolean => call.args.some((arg) => isOneOf(arg, verbs));
  if (has("stop restart kill try-restart unload bootout kickstart")) return call.does("kill");
  if (has("enable disable mask unmask edit")) return call.does("machine");
  call.does(has("start reload load") ? "system" : "run");
};

export const MACHINE: Table = {
  kill,
  "pkill killall skill killall5 kill-port fkill tskill": (call) => {
    const options = call.options("-P --parent -F --pidfile -g -s --signal");
    const isOwn = options.has("-P --parent -F --pidfile -g") && options.operands.length === 0;
    call.does(isOwn || call.has(/^(-0|-l|--help|--version)$/) ? "run" : "kill");
  },
  taskkill: when(/^(\/+|-)(im|fi)$/i, does("kill")),
  wmic: (call) => call.does(/\b(delete|terminate)\b/i.test(call.args.join(" ")) ? "kill" : "run"),
  fuser: (call) => {
    call.site.analysis.hasListedProcesses = true;
    call.does(call.has("-k --kill") ? "kill" : "run");
  },
  "pm2 supervisorctl forever": (call) =>
    call.does(
      /^(kill|(stop|restart)all)$|^(stop|delete|restart) all$/.test(call.args.slice(0, 2).join(" ")) ? "kill" : "run",
    ),
  tmux: (call) => call.does(call.args[0] === "kill-server" ? "kill" : "run"),
  "systemctl service launchctl": services,
  "reboot shutdown halt poweroff useradd userdel usermod passwd chsh iptables ufw umount setx": (call) =>
    call.does(call.args.some((arg) => isOneOf(arg, "-L -S status --help")) ? "run" : "machine"),
  "mkfs mkfs.ext4 wipefs": does("destroy"),
  "defaults reg": (call) => call.does(/^(write|add|delete|import)$/i.test(call.args[0] ?? "") ? "machine" : "run"),
  crontab: when(/^-l$/, runs, does("machine")),
  perf: family({ "stat record": wrapper({ valued: "-e -r -F", outputs: "-o" }) }),
  // Another agent would work outside this one's guard.
  [HOST_IDS.join(" ")]: (call) =>
    call.does(call.args.every((arg) => /^--(version|help)$/.test(arg)) ? "run" : "unreadable"),
};
