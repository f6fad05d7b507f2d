// Facts about a run, as api/trace and api/compare give them.

/** The last value of a key in one process. */
export interface Tag {
  readonly key: string;
  readonly value: string;
  /** Both are null if the recorder was given the tag. */
  readonly process: string | null;
  readonly pid: number | null;
  readonly time_ns: number;
}

export interface ComparedTag {
  readonly key: string;
  readonly differs: boolean;
  /** Each has the values of all processes. Null stands for a run that lacks the tag. */
  readonly base: readonly (string | null)[];
  readonly head: readonly (string | null)[];
}
