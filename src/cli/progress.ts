import { clip, oneLine, printable } from "../core/values";

// What is running, and for how long. On a terminal that is one line, which is redrawn.

const REDRAW_MS = 1000;
const PIPE_MS = 30_000;

let timer: Timer | undefined;
let isDrawn = false;

/** Makes room for other output. */
export function eraseProgress(): void {
  if (isDrawn) process.stderr.write("\r\x1b[K");
  isDrawn = false;
}

function durationText(seconds: number): string {
  const whole = Math.floor(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

function show(text: string | undefined, inPipes: boolean): void {
  clearInterval(timer);
  eraseProgress();
  const { isTTY, columns } = process.stderr;
  if (text === undefined || !(isTTY || inPipes)) return;
  const began = Date.now();
  const draw = (): void => {
    const time = ` (${durationText((Date.now() - began) / 1000)})`;
    const line = clip(printable(oneLine(text)), (columns || 80) - time.length - 1) + time;
    eraseProgress();
    process.stderr.write(isTTY ? line : `${line}\n`);
    isDrawn = Boolean(isTTY);
  };
  if (isTTY) draw();
  timer = setInterval(draw, isTTY ? REDRAW_MS : PIPE_MS).unref();
}

/** For an instrument. In a pipe an agent would pay for each line. Undefined ends it. */
export const progress = (text: string | undefined): void => show(text, false);

/** The same, with a line now and then in a log. */
export const progressAnywhere = (text: string | undefined): void => show(text, true);
