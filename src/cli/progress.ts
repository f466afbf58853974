import type { Progress } from '../model/options';
import { print, STDERR } from './streams';

const ERASE_LINE = '\r\x1b[K';

/** A terminal redraws one line. A log keeps every line, so there they come late and seldom. */
const TERMINAL_PACE = { firstMs: 500, everyMs: 100 };
const LOG_PACE = { firstMs: 10_000, everyMs: 10_000 };

/** Shows on standard error how far a long run is. It needs no timer, so synchronous work can drive it. */
export class ProgressLine {
  private readonly pace: typeof LOG_PACE;
  private due: number;
  private isShown = false;

  constructor(
    private readonly onTerminal: boolean,
    private readonly write = (text: string): void => print(STDERR, text),
    private readonly now = Date.now,
  ) {
    this.pace = onTerminal ? TERMINAL_PACE : LOG_PACE;
    this.due = now() + this.pace.firstMs;
  }

  update({ done, total }: Progress): void {
    if (this.now() < this.due) return;
    this.due = this.now() + this.pace.everyMs;
    const line = `linkcheck: ${done} of ${total} files`;
    this.write(this.onTerminal ? ERASE_LINE + line : `${line}\n`);
    this.isShown = this.onTerminal;
  }

  clear(): void {
    if (this.isShown) this.write(ERASE_LINE);
    this.isShown = false;
  }
}
