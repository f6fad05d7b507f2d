// The colours and the font of the canvases. They are set in style.css, with those of the page.

const COLORS = [
  'text',
  'muted',
  'line',
  'grid',
  'panel',
  'accent',
  'calm',
  'warning',
  'danger',
  'background',
] as const;

/** Each colour is "#rrggbb". */
export type Theme = Readonly<Record<(typeof COLORS)[number] | 'font', string>>;

export function readTheme(): Theme {
  const style = getComputedStyle(document.body);
  const colors = COLORS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return { ...Object.fromEntries(colors), font: `11px ${style.fontFamily}` } as Theme;
}
