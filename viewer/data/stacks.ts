// The replies about stacks and source: api/source, api/flame, api/wait, api/zone_stack,
// api/attached_stacks and api/crashes.

/** A function, or a zone in it, and perhaps one of its lines. */
export interface Code {
  readonly function: string;
  readonly file?: string | null;
  readonly line?: number | null;
}

export interface StackFrame extends Code {
  readonly inlined: boolean;
  /** Null for a stand-in, such as "[unknown callers]". */
  readonly module: string | null;
}

export interface Stack {
  /** Innermost first. */
  readonly stack: readonly StackFrame[];
  /** The place of the innermost frame in the program's own code. */
  readonly own_level: number | null;
}

export interface Wait extends Stack {
  readonly track_id: number;
  readonly start_ns: number;
  readonly dur_ns: number;
  readonly kind: string;
  readonly call: string | null;
  readonly object: string | null;
  readonly by_track_id: number | null;
}

export interface Crash extends Stack {
  readonly pid: number;
  readonly track_id: number | null;
  readonly thread: string | null;
  readonly time_ns: number;
  readonly signal: string | null;
  readonly address: string | null;
  readonly text: string;
}

type Times = Readonly<
  Record<`${'work' | 'wait'}_${'ns' | 'percent'}` | `self_${'work' | 'wait'}_ns`, number>
>;

/** Its percentages are of its function's times. */
export interface SourceLine extends Times {
  readonly line: number | null;
  readonly text: string | null;
}

/** Its percentages are of all times in the range. */
export interface SourceFunction extends Times {
  readonly function: string | null;
  readonly signature: string | null;
  readonly module: string | null;
  readonly file: string | null;
  readonly line: number | null;
  readonly path: string | null;
  readonly remark: string | null;
  readonly lines: readonly SourceLine[];
}

export interface SourceReply {
  readonly sampled: boolean;
  readonly function_count: number;
  readonly functions: readonly SourceFunction[];
}

export interface FlameRow {
  /** 1 + the index of an earlier row, or 0. */
  readonly parent: number;
  /** 0 for a wait, the kernel, or a stack that is not known. */
  readonly site_id: number;
  /** Of a wait, what it was for, or "". */
  readonly name: string;
  /** The kind of wait, if the row is one. */
  readonly wait: string | null;
  readonly system: string;
  readonly file: string | null;
  readonly line: number | null;
  /** The time of zones counts as work. */
  readonly work_ns: number;
  readonly wait_ns: number;
  readonly self_ns: number;
}

export interface FlameReply {
  readonly total_ns: number;
  /** The widest first. */
  readonly rows: readonly FlameRow[];
  readonly more: boolean;
}
