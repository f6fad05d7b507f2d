// The page as a user has it: rows found by their names, and what their pixels and tooltips show.
import assert from 'node:assert/strict';

import { until } from '../support/processes.mjs';
import { fetchOnce } from '../support/serving.mjs';

export { launchChromium } from '../support/chromium.mjs';

/** From the top of a row to the middle of its first depth, and from one depth to the next. */
const FIRST_DEPTH = 12;
export const DEPTH_HEIGHT = 18;
/** From the middle of a zone to within its box, but above its text. */
export const ABOVE_TEXT = -6;

/** An option of Viewer.open() that gives the timeline the whole window. */
export const NO_PANELS = { panels: false };

export class Viewer {
  /** Opens `url`, for test `t`, by default with fresh settings. A script error fails the test. */
  static async open(t, browser, url, { panels = true, keepsSettings = false, ...options } = {}) {
    const body = JSON.stringify({ version: 1, showsPanels: panels });
    if (!keepsSettings) await fetchOnce(new URL('api/settings', url), { method: 'PUT', body });
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
    const viewer = new Viewer(page);
    const errors = [];
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => errors.push(error));
    page.on('request', (request) => viewer.requests.push(new URL(request.url())));
    t.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    await page.goto(url);
    await viewer.ready();
    const timeline = page.getByRole('img', { name: 'Timeline' }).first();
    if (await timeline.count()) viewer.plot = await timeline.boundingBox();
    return viewer;
  }

  constructor(page) {
    this.page = page;
    this.requests = [];
  }

  /** Input reaches the page with its next picture, so the state counts only from then on. */
  async ready() {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    await this.page.waitForSelector('body[data-state="ready"]');
  }

  /** Waits until the fields of the URL pass `check`, and gives them. */
  fields(check) {
    return until(() => {
      const fields = Object.fromEntries(
        new URLSearchParams(new URL(this.page.url()).hash.slice(1)),
      );
      return check(fields) && fields;
    });
  }

  /** The same for the view, as {from, to}. */
  async view(check) {
    const viewOf = ({ from, to }) => ({ from: Number(from), to: Number(to) });
    return viewOf(await this.fields((fields) => check(viewOf(fields))));
  }

  async drag(from, to) {
    const { mouse } = this.page;
    await mouse.move(...from);
    await mouse.down();
    await mouse.move(...to, { steps: 3 });
    await mouse.up();
  }

  names() {
    return this.page.locator('.row-name span').allTextContents();
  }

  rowBox(name) {
    return this.page
      .locator('.row-name', { has: this.page.getByText(name, { exact: true }) })
      .boundingBox();
  }

  /** The y of a row's first depth. */
  async yOf(name) {
    return (await this.rowBox(name)).y + FIRST_DEPTH;
  }

  /** The x that is a share of the way across the plot. */
  xOf(share) {
    return this.plot.x + share * this.plot.width;
  }

  /** Points at a place, and gives the tooltip's text on one line once it matches `pattern`. */
  async tooltipAt(x, y, pattern) {
    await this.page.mouse.move(x, y);
    const tooltip = this.page.getByRole('tooltip').filter({ hasText: pattern });
    return (await tooltip.innerText()).replace(/\s+/g, ' ');
  }

  /** One line of the plot's device pixels, each as {rgb, alpha}. The background is transparent. */
  async pixelsAt(y) {
    const bytes = await this.page.getByRole('img', { name: 'Timeline' }).evaluate((canvas, top) => {
      const line = Math.floor(top * devicePixelRatio);
      return [...canvas.getContext('2d').getImageData(0, line, canvas.width, 1).data];
    }, y - this.plot.y);
    return Array.from({ length: bytes.length / 4 }, (_, x) => {
      const [red, green, blue, alpha] = bytes.slice(4 * x, 4 * x + 4);
      return { rgb: (red << 16) | (green << 8) | blue, alpha };
    });
  }

  /** The pixel that is a share of the way across the plot. */
  async pixelAt(share, y) {
    const pixels = await this.pixelsAt(y);
    return pixels[Math.floor(share * pixels.length)];
  }
}
