// The frequencies of GPUs: their names and colours, and which of them the legend has switched off.

import type { Track } from '../data/api';
import { formatCount } from '../lib/format';

/** Slow to fast. Neighbouring levels differ in hue and in lightness. */
const RAMP = [0x5566b5, 0x4a9bd0, 0x4fb596, 0xa3b850, 0xe0b244, 0xe07f45];

export function levelName(khz: number): string {
  return `${formatCount(khz / 1000)} MHz`;
}

/** By its place among the GPU's levels, so that close ones can be told apart. */
export function levelColor({ levels_khz: levels = [] }: Track, khz: number): string {
  const share = levels.length > 1 ? Math.max(levels.indexOf(khz), 0) / (levels.length - 1) : 0.4;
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

  shows(gpu: number, khz: number): boolean {
    return !this.hidden.has(`${gpu}/${khz}`);
  }

  toggle(gpu: Track, khz: number): void {
    this.choose(gpu, (each) => this.shows(gpu.id, each) !== (each === khz));
  }

  /** Shows this level alone, or all of them if it is alone already. */
  isolate(gpu: Track, khz: number): void {
    const isAlone = gpu.levels_khz?.every((each) => this.shows(gpu.id, each) === (each === khz));
    this.choose(gpu, (each) => isAlone === true || each === khz);
  }

  private choose({ id, levels_khz: levels = [] }: Track, isShown: (khz: number) => boolean): void {
    const others = [...this.hidden].filter((key) => !key.startsWith(`${id}/`));
    const own = levels.filter((khz) => !isShown(khz)).map((khz) => `${id}/${khz}`);
    this.hidden = new Set([...others, ...own]);
    this.onChange();
  }
}
