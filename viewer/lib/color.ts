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
