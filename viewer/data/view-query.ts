// A route whose reply depends on the view. The last reply stands in until the next has come.

import type { TimeRange } from '../lib/spaces';
import type { Api, Parameters } from './api';

export interface QueryEvents {
  readonly onProgress: () => void;
  readonly onFailure: (error: unknown) => void;
}

export class ViewQuery<Reply> {
  reply: Reply | undefined;
  /** The parameters and the edition that `reply` is for. */
  private answered = { key: '', edition: 0 };
  private underWay: { key: string; request: AbortController } | undefined;

  constructor(
    private readonly api: Api,
    private readonly route: string,
    private readonly events: QueryEvents,
    private readonly parse: (json: string) => unknown = JSON.parse,
  ) {}

  /** Asks, unless a request is under way already. Returns whether `reply` is for this view. */
  want(view: TimeRange, mayFetch: boolean): boolean {
    return this.wantReplyTo({ from: Math.floor(view.from), to: Math.ceil(view.to) }, mayFetch);
  }

  /** The same for any parameters. */
  wantReplyTo(parameters: Parameters, mayFetch: boolean): boolean {
    const isFresh = this.answered.edition === this.api.edition && !!this.replyTo(parameters);
    if (!isFresh && mayFetch && !this.underWay) void this.ask(parameters);
    return isFresh;
  }

  /** Only a reply to these very parameters, though perhaps of an earlier edition. */
  replyTo(parameters: Parameters): Reply | undefined {
    return this.answered.key === JSON.stringify(parameters) ? this.reply : undefined;
  }

  /** Cancels the request under way, unless it has these parameters. */
  abandonAllBut(parameters: Parameters | undefined): void {
    if (this.underWay?.key !== JSON.stringify(parameters)) this.underWay?.request.abort();
  }

  private async ask(parameters: Parameters): Promise<void> {
    const asked = { key: JSON.stringify(parameters), edition: this.api.edition };
    const request = new AbortController();
    this.underWay = { key: asked.key, request };
    try {
      const response = await this.api.get(this.route, parameters, request.signal);
      this.reply = this.parse(await response.text()) as Reply;
      this.answered = asked;
    } catch (error) {
      if (!request.signal.aborted) this.events.onFailure(error);
    }
    this.underWay = undefined;
    this.events.onProgress();
  }
}
