// The frequencies of GPUs: their names and colours, and which of them the legend has switched off.

import type { Track } from '../data/api';
import { formatCount } from '../lib/format';

/** Slow to fast. Neighbouring levels differ in hue and in lightness. */
const RAMP = [0x5566b5, 0x4a9bd0, 0x4fb596, 0xa3b850, 0xe0b244, 0xe07f45];

export function levelName(hz: number): string {
  return `${formatCount(hz / 1e6)} MHz`;
}

/** By its place among the GPU's levels, so that close ones can be told apart. */
export function levelColor(gpu: Track, hz: number): string {
  const levels = gpu.levels_hz ?? [];
  const share = levels.length > 1 ? Math.max(levels.indexOf(hz), 0) / (levels.length - 1) : 0.4;
  const step = Math.min(Math.floor(share * (RAMP.length - 1)), RAMP.length - 2);
  const way = share * (RAMP.length - 1) - step;
  const channel = (shift: number) =>
    Math.round(((RAMP[step] >> shift) & 255) * (1 - way) + ((RAMP[step + 1] >> shift) & 255) * way);
  return `rgb(${[16, 8, 0].map(channel).join(' ')})`;
}

export class LevelFilter {
  /** "TRACK/KHZ". It is replaced by each change. */
  hidden: ReadonlySet<string> = new Set();

  constructor(private readonly onChange: () => void) {}

  shows(gpu: number, hz: number): boolean {
    return !this.hidden.has(`${gpu}/${hz}`);
  }

  toggle(gpu: Track, hz: number): void {
    this.choose(gpu, (each) => this.shows(gpu.id, each) !== (each === hz));
  }

  /** Shows this level alone, or all of them if it is alone already. */
  isolate(gpu: Track, hz: number): void {
    const isAlone = gpu.levels_hz?.every((each) => this.shows(gpu.id, each) === (each === hz));
    this.choose(gpu, (each) => isAlone === true || each === hz);
  }

  private choose({ id, levels_hz }: Track, isShown: (hz: number) => boolean): void {
    const levels = levels_hz ?? [];
    const others = [...this.hidden].filter((key) => !key.startsWith(`${id}/`));
    const own = levels.filter((hz) => !isShown(hz)).map((hz) => `${id}/${hz}`);
    this.hidden = new Set([...others, ...own]);
    this.onChange();
  }
}
