import type { Label, ZoneRun } from '../data/tile';
import type { TileCache } from '../data/tile-cache';
import type { Paint } from '../lib/color';
import type { TimeAxis } from '../lib/spaces';
import type { FenceSupply } from '../state/fences';
import type { HighlightSupply } from '../state/highlight';
import type { LevelFilter } from '../state/levels';
import type { Surface } from './surface';
import type { Wash } from './wash';

/** What the rows of one picture are drawn with. */
export interface Scene {
  readonly surface: Surface;
  readonly axis: TimeAxis;
  readonly tiles: TileCache;
  readonly levelFilter: LevelFilter;
  readonly fences: FenceSupply;
  readonly highlight: HighlightSupply;
  readonly wash: Wash;
  /** The values of graphs' scales, which are drawn last so that nothing veils them. */
  readonly scaleLabels: { text: string; middle: number }[];
  /** The colour of one of the program's zones. */
  readonly paintOf: (run: Pick<ZoneRun, 'longest' | 'label'>) => Paint;
  /** While a name is highlighted or searched for: whether this is it. */
  readonly isLit: ((label: Label) => boolean) | undefined;
}
