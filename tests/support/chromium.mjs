// The system's Chromium, for the tests and the benchmarks of the page.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { chromium } from 'playwright-core';

/**
 * It makes no requests of its own. `whole` asks for the browser as people use it, with a GPU if
 * there is one. Its headless shell opens a page in half the time.
 */
export function launchChromium({ whole = false } = {}) {
  const names = [...(whole ? [] : ['chromium-headless-shell']), 'chromium', 'chromium-browser'];
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => names.map((name) => join(directory, name)))
    .find(existsSync);
  if (!executablePath) throw new Error('there is no chromium on PATH');
  const off = [
    ...(whole ? [] : ['gpu']),
    'quic',
    'background-networking',
    'component-update',
    'sync',
  ];
  return chromium.launch({ executablePath, args: off.map((name) => `--disable-${name}`) });
}
