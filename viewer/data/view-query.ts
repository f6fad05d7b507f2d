// A route whose reply depends on the view. The last reply stands in until the next has come.

import type { TimeRange } from '../lib/spaces';
import type { Api } from './api';

export class ViewQuery<Reply> {
  reply: Reply | undefined;
  /** The window and the edition that `reply` is for. */
  private answered = '';
  private isAsking = false;

  constructor(
    private readonly api: Api,
    private readonly route: string,
    private readonly events: { onProgress: () => void; onFailure: (error: unknown) => void },
  ) {}

  /** Asks, unless a request is under way already. Returns whether `reply` is for this view. */
  want(view: TimeRange, mayFetch: boolean): boolean {
    const window = { from: Math.floor(view.from), to: Math.ceil(view.to) };
    const key = `${window.from}/${window.to}/${this.api.edition}`;
    if (key !== this.answered && mayFetch && !this.isAsking) void this.ask(window, key);
    return key === this.answered;
  }

  private async ask(window: TimeRange, key: string): Promise<void> {
    this.isAsking = true;
    try {
      this.reply = await this.api.json<Reply>(this.route, { ...window });
      this.answered = key;
    } catch (error) {
      this.events.onFailure(error);
    }
    this.isAsking = false;
    this.events.onProgress();
  }
}
