import type { TileCache } from '../data/tile-cache';
import type { TimeAxis } from '../lib/spaces';
import type { Surface } from './surface';
import type { Wash } from './wash';

/** What the rows of one picture are drawn with. */
export interface Scene {
  readonly surface: Surface;
  readonly axis: TimeAxis;
  readonly tiles: TileCache;
  readonly wash: Wash;
}
