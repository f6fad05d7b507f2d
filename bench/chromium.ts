// The browser that the benchmarks of the page use.

export { launchChromium } from '../tests/support/chromium.mjs';

export const WINDOW = { width: 1920, height: 1080 };
