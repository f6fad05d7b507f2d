// The reply of api/explain, which is the JSON of `judder explain`.

import type { Code } from './stacks';

export interface Evidence {
  readonly code: Code | null;
  readonly kind: string;
  readonly excess_ns: number;
  readonly track_id: number | null;
  readonly track: string | null;
  readonly text: string;
}

export interface Cause {
  /** The innermost frame in the program's own code, if the trace has stacks. */
  readonly code: Code | null;
  readonly path: readonly string[];
  readonly excess_ns: number;
  readonly minor: boolean;
  readonly track_id: number | null;
  readonly longest: {
    readonly start_ns: number;
    readonly dur_ns: number;
    readonly system: string | null;
    readonly file: string | null;
    readonly line: number | null;
  };
  readonly text: string;
  readonly evidence: readonly Evidence[];
}

/** An argument has a zone and a key, and a message has a level. */
export interface FrameNote {
  readonly time_ns: number;
  readonly track_id: number | null;
  readonly text: string;
  readonly zone?: string;
  readonly key?: string;
  readonly level?: string;
}

export interface ExplainedFrame {
  readonly number: number;
  readonly start_ns: number;
  readonly dur_ns: number;
  /** The number of the worst frame that has its cause. */
  readonly group: number;
  readonly text: string;
  readonly evidence: readonly Evidence[];
  readonly causes: readonly Cause[];
  readonly arguments: readonly FrameNote[];
  readonly messages: readonly FrameNote[];
  readonly bookmarks: readonly FrameNote[];
}

export interface Explanations {
  readonly text: string | null;
  /** How the process died, or what it did after its last frame. */
  readonly tail: string | null;
  readonly frames: readonly ExplainedFrame[];
}
