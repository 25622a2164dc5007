import { EXECUTABLE, until } from "./world";

/**
 * Runs a shell line on a pseudo-terminal, with the executable as `$0`, and types each answer at the next prompt. `early` is
 * typed at once.
 */
export async function onTerminal(place, line, answers, early = "") {
  let screen = "";
  const terminal = { cols: 100, data: (_terminal, bytes) => (screen += Buffer.from(bytes)) };
  const child = Bun.spawn(["sh", "-c", line, EXECUTABLE], { cwd: place.repo, env: place.env, terminal });
  child.terminal.write(early);
  for (const [at, answer] of answers.entries()) {
    await until(() => screen.split(/Your answer|What should change/).length > at + 1 || child.exitCode !== null);
    child.terminal.write(`${answer}\n`);
  }
  const code = await child.exited;
  return { code, screen: Bun.stripANSI(screen) };
}
