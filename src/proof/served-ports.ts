import { readlinkSync } from "node:fs";
import type { Machine } from "../core/machine";
import { isInside, listFolder, readText } from "../core/read";
import { unique, words } from "../core/values";

const LISTENING = "0A";

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    // The process has ended, or is another user's.
    return undefined;
  }
}

function fromProc(checkout: string): number[] {
  const rows = ["tcp", "tcp6"].flatMap((name) => (readText(`/proc/net/${name}`) ?? "").split("\n").map(words));
  const ports = new Map(
    rows
      .filter((row) => row[3] === LISTENING)
      .map((row) => [`socket:[${row[9]}]`, Number.parseInt(row[1]?.split(":")[1] ?? "", 16)]),
  );
  const isHere = (pid: string): boolean =>
    /^\d+$/.test(pid) && isInside(checkout, unlessGone(() => readlinkSync(`/proc/${pid}/cwd`)) ?? "/");
  const openBy = (pid: string): string[] =>
    (unlessGone(() => listFolder(`/proc/${pid}/fd`)) ?? []).map(
      (fd) => unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? "",
    );
  return listFolder("/proc")
    .filter(isHere)
    .flatMap(openBy)
    .flatMap((name) => ports.get(name) ?? []);
}

function fromLsof(checkout: string): number[] {
  const lsof = (...args: string[]): string[] =>
    Bun.spawnSync(["lsof", "-nP", "-Fn", ...args], { timeout: 10_000 })
      .stdout.toString()
      .split(/^p/m);
  const pids = lsof("-d", "cwd")
    .filter((entry) => isInside(checkout, /^n(.*)/m.exec(entry)?.[1] ?? "/"))
    .map((entry) => entry.split("\n")[0]);
  const servers = lsof("-iTCP", "-sTCP:LISTEN").filter((entry) => pids.includes(entry.split("\n")[0]));
  return servers.flatMap((entry) => [...entry.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port)));
}

/** The ports on which a process listens that was started in the checkout, such as a dev server. */
export function servedPorts(checkout: string, { platform }: Machine): number[] {
  if (platform === "linux") return unique(fromProc(checkout));
  return Bun.which("lsof") ? unique(fromLsof(checkout)) : [];
}
