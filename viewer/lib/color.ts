/** A colour in the forms that drawing needs. */
export interface Paint {
  /** 0xRRGGBB */
  readonly rgb: number;
  readonly fill: string;
  /** For text on top of `fill`. */
  readonly ink: string;
}

/** Middle tones, which suit both themes. Red is left to mean trouble. */
const PALETTE = [
  0x5b93d3, 0x54a98b, 0xc9a04e, 0x9a82d0, 0x4fa6b8, 0xcf8a5b, 0x86a95a, 0xc47fae, 0x7c8cd9,
  0xaaa652, 0x66b071, 0xb58a8f,
];

export function paintOf(rgb: number): Paint {
  const brightness = 0.299 * (rgb >> 16) + 0.587 * ((rgb >> 8) & 255) + 0.114 * (rgb & 255);
  const fill = `#${rgb.toString(16).padStart(6, '0')}`;
  return { rgb, fill, ink: brightness > 115 ? '#0c0e12' : '#ffffff' };
}

const palettePaints = PALETTE.map(paintOf);

/** The program's colour if it gave one, and else one that the name has in every trace. */
export function paintFor(name: string, programColor = 0): Paint {
  if (programColor) return paintOf(programColor & 0xffffff);
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return palettePaints[(hash >>> 8) % palettePaints.length];
}

/** "program" is the program's own colour where it gave one, and else that of the zone's name. */
export const COLORINGS = ['program', 'zone', 'system', 'duration'] as const;
export type Coloring = (typeof COLORINGS)[number];

/** Cool to hot, a step for each power of ten. `least` is in ns. */
export const DURATION_SCALE = [
  { least: 0, name: '< 1 µs', rgb: 0x8390a8 },
  { least: 1e3, name: '1 µs', rgb: 0x5b93d3 },
  { least: 1e4, name: '10 µs', rgb: 0x4fb0b0 },
  { least: 1e5, name: '100 µs', rgb: 0x7db463 },
  { least: 1e6, name: '1 ms', rgb: 0xd0b84e },
  { least: 1e7, name: '10 ms', rgb: 0xe28e48 },
  { least: 1e8, name: '100 ms', rgb: 0xe0604f },
].map(({ rgb, ...step }) => ({ ...step, paint: paintOf(rgb) }));

export function durationPaint(ns: number): Paint {
  let step = DURATION_SCALE.length - 1;
  while (ns < DURATION_SCALE[step].least) step--;
  return DURATION_SCALE[step].paint;
}
