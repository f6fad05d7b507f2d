// The system's Chromium, for the tests and the benchmarks of the page.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { chromium } from 'playwright-core';

/** It makes no requests of its own. Only with `gpu` does it use one. */
export function launchChromium({ gpu = false } = {}) {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => ['chromium', 'chromium-browser'].map((name) => join(directory, name)))
    .find(existsSync);
  if (!executablePath) throw new Error('there is no chromium on PATH');
  const off = [
    ...(gpu ? [] : ['gpu']),
    'quic',
    'background-networking',
    'component-update',
    'sync',
  ];
  return chromium.launch({ executablePath, args: off.map((name) => `--disable-${name}`) });
}
