// How often a watch looks.

const SECONDS = { first: 5, longest: 120 };

/** It may make this many requests at once, and then earns one more each time. That is under 300 in any hour. */
const REQUESTS = { atOnce: 140, secondsEach: 26 };

export class Pace {
  private pause = SECONDS.first;
  private allowance = REQUESTS.atOnce;
  private counted = 0;

  /** Something has happened, so more may soon. */
  quicken(): void {
    this.pause = SECONDS.first;
  }

  /** The seconds until the next look, given all the requests so far. */
  next(requests: number): number {
    this.allowance -= requests - this.counted;
    this.counted = requests;
    const seconds = Math.max(this.pause, -this.allowance * REQUESTS.secondsEach);
    this.allowance = Math.min(REQUESTS.atOnce, this.allowance + seconds / REQUESTS.secondsEach);
    this.pause = Math.min(this.pause * 2, SECONDS.longest);
    return seconds;
  }
}
