// A thread's samples and locks cover the same time as its zones. Summed with them they would count
// that time twice, so a panel that sums shows one layer at a time.

import type { JSX } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';

import type { App } from '../state/app';
import { Choice } from '../views/choice';
import { useKept } from './hooks';
import { findTrack, type Scope } from './scope';

const LAYERS = ['Zones', 'Script', 'Native', 'Locks'] as const;
type Layer = (typeof LAYERS)[number];

const LAYER_OF_KIND: Partial<Record<string, Layer>> = {
  script: 'Script',
  native: 'Native',
  lock: 'Locks',
};

function layerOf(app: App, track: number): Layer {
  return LAYER_OF_KIND[findTrack(app, track)?.kind ?? ''] ?? 'Zones';
}

interface Layered {
  readonly scope: Scope;
  readonly layer: Layer;
  readonly layerChoice: JSX.Element | false;
  readonly layerNote: JSX.Element | false;
}

/**
 * Narrows the scope to a layer, which follows the selected zone, and gives the tools for that.
 * `offersNative` adds that layer even if it has no zones.
 */
export function useLayer(whole: Scope, offersNative = false): Layered {
  const { app, zone, zoneTracks } = whole;
  const [wanted, setWanted] = useKept<Layer>('layer', 'Zones');
  useLayoutEffect(() => {
    if (zone) setWanted(layerOf(app, zone.track));
  }, [zone]);

  const layers = useMemo(() => {
    const filled = zoneTracks.filter((id) => findTrack(app, id)?.count);
    return LAYERS.filter(
      (layer) =>
        (layer === 'Native' && offersNative) || filled.some((id) => layerOf(app, id) === layer),
    );
  }, [app.trace, zoneTracks, offersNative]);
  const chosen = layers.includes(wanted) ? wanted : (layers.at(0) ?? 'Zones');
  const tracks = useMemo(
    () => zoneTracks.filter((id) => layerOf(app, id) === chosen),
    [zoneTracks, chosen],
  );

  return {
    scope: { ...whole, zoneTracks: tracks },
    layer: chosen,
    layerChoice: layers.length > 1 && (
      <Choice label="Layer" options={layers} chosen={chosen} onChoose={setWanted} />
    ),
    layerNote: tracks.some((id) => findTrack(app, id)?.estimated) && (
      <small>Estimated from samples</small>
    ),
  };
}
