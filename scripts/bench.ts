import { ROOT } from "./compile";
import { isolated } from "./isolation";

// `npm run bench [-- PART...]`. Each part has a process of its own, so that none warms another.
const PARTS = ["guard", "install", "brief", "scratch", "fence", "overhead", "streams", "records", "hosts"];
const named = process.argv.slice(2);
// This part needs the network and a key, so it runs only when it is named, and takes arguments of its own.
if (named[0] === "fixes")
  process.exit(
    Bun.spawnSync([process.execPath, "bench/part.ts", ...named], { cwd: ROOT, stdio: ["ignore", "inherit", "inherit"] })
      .exitCode,
  );
const unknown = named.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`There is no part named ${unknown}. Choose from ${PARTS.join(", ")}.`);
for (const part of named.length > 0 ? named : PARTS) {
  const { success } = Bun.spawnSync(isolated([process.execPath, "bench/part.ts", part]), {
    cwd: ROOT,
    stdio: ["ignore", "inherit", "inherit"],
  });
  if (!success) process.exitCode = 1;
}
