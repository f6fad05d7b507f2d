// The browser that the benchmarks of the page use.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { chromium, type Browser } from 'playwright-core';

export const WINDOW = { width: 1920, height: 1080 };

export function launchChromium(): Promise<Browser> {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => ['chromium', 'chromium-browser'].map((name) => join(directory, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error('there is no chromium on PATH');
  const quiet = ['quic', 'background-networking', 'component-update', 'sync'];
  return chromium.launch({ executablePath, args: quiet.map((name) => `--disable-${name}`) });
}
