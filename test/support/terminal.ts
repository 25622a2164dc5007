import { EXECUTABLE, until } from "./world";

/**
 * Runs a shell line on a pseudo-terminal, with the executable as `$0`, and types each answer at the next prompt. One that is
 * `{ after, type }` waits for that text instead. `early` is typed at once.
 */
export async function onTerminal(place, line, answers, early = "") {
  let screen = "";
  const terminal = { cols: 100, data: (_terminal, bytes) => (screen += Buffer.from(bytes)) };
  const child = Bun.spawn(["sh", "-c", line, EXECUTABLE], { cwd: place.repo, env: place.env, terminal });
  child.terminal.write(early);
  let prompts = 0;
  for (const answer of answers) {
    if (!answer.after) prompts++;
    const isDue = () =>
      answer.after ? screen.includes(answer.after) : screen.split(/Your answer|What should change/).length > prompts;
    await until(() => isDue() || child.exitCode !== null);
    child.terminal.write(answer.type ?? `${answer}\n`);
  }
  const code = await child.exited;
  return { code, screen: Bun.stripANSI(screen) };
}
