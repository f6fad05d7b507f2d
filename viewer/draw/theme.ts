// The colours and the font of the canvases. They are set in base.css, with those of the page.

const COLORS = [
  'text',
  'muted',
  'line',
  'grid',
  'panel',
  'accent',
  'calm',
  'frame',
  'warning',
  'danger',
  'running',
  'preempted',
  'signal',
  'background',
] as const;

/** Each colour is "#rrggbb". */
export type Theme = Readonly<Record<(typeof COLORS)[number] | 'font', string>>;

export const darkScheme = matchMedia('(prefers-color-scheme: dark)');

/** By their names. Reading one makes the browser work out the page's styles. */
const themes = new Map<string | undefined, Theme>();

export function applyTheme(choice: 'system' | 'light' | 'dark'): void {
  const { dataset } = document.documentElement;
  const name = choice === 'system' ? (darkScheme.matches ? 'dark' : 'light') : choice;
  if (dataset.theme !== name) dataset.theme = name;
}

function readTheme(): Theme {
  const style = getComputedStyle(document.body);
  const colors = COLORS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return { ...Object.fromEntries(colors), font: `11px ${style.fontFamily}` } as Theme;
}

export function currentTheme(): Theme {
  const name = document.documentElement.dataset.theme;
  const theme = themes.get(name) ?? readTheme();
  themes.set(name, theme);
  return theme;
}
