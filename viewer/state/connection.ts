// Whether the server is there. Asking it for the diagnostics, which can grow, is the heartbeat.

import { Refusal, type Api, type Diagnostic } from '../data/api';

const HEARTBEAT_MS = 2000;

export function describeFailure(error: unknown): string {
  return error instanceof Refusal
    ? `The server refused a request: ${error.message}`
    : 'The server has gone away. Run “judder view” again, and open the URL that it prints.';
}

export class Connection {
  diagnostics: readonly Diagnostic[] = [];
  /** What has gone wrong. Until the next heartbeat clears it, no tiles are asked for. */
  trouble: string | undefined;

  constructor(
    private readonly api: Api,
    private readonly onChange: () => void,
  ) {}

  fail(error: unknown): void {
    this.trouble = describeFailure(error);
    this.onChange();
  }

  /** Beats now, and from then on. */
  async beat(): Promise<void> {
    await this.refresh();
    setTimeout(() => void this.beat(), HEARTBEAT_MS);
  }

  async refresh(): Promise<void> {
    try {
      const diagnostics = await this.api.diagnostics();
      const isNews = JSON.stringify(diagnostics) !== JSON.stringify(this.diagnostics);
      if (isNews || this.trouble) this.onChange();
      this.diagnostics = diagnostics;
      this.trouble = undefined;
    } catch (error) {
      this.fail(error);
    }
  }
}
