// Measures the page in Chromium while it opens a trace, and is then zoomed, panned and scrolled.
//
//   viewer JUDDER TRACE
//
//   first_picture_ms  from starting `judder view` until the page is in full detail
//   script_p95_ms     of all script from one frame to the next, be it drawing, input or replies
//   blank_frames      frames in which no zone was drawn, during a second pass of the same moves
//   heap_mb           the most that the heap and its array buffers held, garbage included

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

import type { Browser, Page } from 'playwright-core';

import { launchChromium, WINDOW } from './chromium';

const PLOT = 'canvas[aria-label="Timeline"]';
/** 40 turns of the wheel magnify 30,000 times. */
const TURNS = 40;
const TURN_PIXELS = 75;

interface TraceEvent {
  readonly name: string;
  /** In µs: the start, and the length by the wall's clock and by the thread's. */
  readonly ts: number;
  readonly dur?: number;
  readonly tdur?: number;
  readonly pid: number;
  readonly tid: number;
}

async function untilReady(page: Page): Promise<void> {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.waitForSelector('body[data-state="ready"]');
}

/** Zooms in, pans and zooms out at three places. It waits for no tile, and calls `look` between. */
async function tour(page: Page, places: number[], look: () => Promise<void>): Promise<void> {
  const plot = await page.locator(PLOT).boundingBox();
  if (!plot) throw new Error('the page has no timeline');
  const y = plot.y + plot.height / 2;
  for (const place of places) {
    const x = plot.x + place * plot.width;
    await page.mouse.move(x, y);
    for (let turn = 0; turn < TURNS; turn++) await page.mouse.wheel(0, -TURN_PIXELS);
    await look();
    await page.mouse.down();
    await page.mouse.move(plot.x + (1 - place) * plot.width, y, { steps: TURNS });
    await page.mouse.up();
    for (let turn = 0; turn < TURNS; turn++) await page.mouse.wheel(0, TURN_PIXELS);
    await look();
    await page.keyboard.press('PageDown');
    await untilReady(page);
  }
}

/** The milliseconds of script that end with each frame, by the processor time of its thread. */
function scriptPerFrame(events: readonly TraceEvent[]): number[] {
  const main = events.find(({ name }) => name === 'FireAnimationFrame');
  const entries = ['FireAnimationFrame', 'FunctionCall', 'RunMicrotasks', 'EventDispatch'];
  const scripts = events
    .filter(({ name, pid, tid }) => pid === main?.pid && tid === main.tid && entries.includes(name))
    .sort((a, b) => a.ts - b.ts || (b.dur ?? 0) - (a.dur ?? 0));
  const frames: number[] = [];
  let [sum, reached] = [0, 0];
  for (const { name, ts, dur = 0, tdur = dur } of scripts) {
    if (ts < reached) continue; // nested in one that is counted
    reached = ts + dur;
    sum += tdur / 1000;
    if (name !== 'FireAnimationFrame') continue;
    frames.push(sum);
    sum = 0;
  }
  if (!frames.length) throw new Error('the page drew no frame');
  return frames;
}

/** Runs in the page. Grid lines and headings are grey, and zones have colour. */
function watchForBlanks(selector: string): { count: number } {
  const blanks = { count: 0 };
  const plot = document.querySelector<HTMLCanvasElement>(selector);
  const [width, height] = [256, 128];
  const small = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  if (!plot || !small) throw new Error('the timeline cannot be read');
  const look = () => {
    small.clearRect(0, 0, width, height);
    small.drawImage(plot, 0, 0, width, height);
    const { data } = small.getImageData(0, 0, width, height);
    let hasColour = false;
    for (let at = 0; at < data.length && !hasColour; at += 4) {
      const channels = data.subarray(at, at + 3);
      hasColour = data[at + 3] > 32 && Math.max(...channels) - Math.min(...channels) > 40;
    }
    // A view in full detail may lie between two zones.
    if (!hasColour && document.body.dataset.state !== 'ready') blanks.count++;
    requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
  return blanks;
}

async function measure(browser: Browser, page: Page): Promise<Record<string, number>> {
  const tools = await page.context().newCDPSession(page);
  let heap = 0;
  const noteHeap = async () => {
    const usage = await tools.send('Runtime.getHeapUsage');
    heap = Math.max(heap, usage.usedSize + (usage.backingStorageSize || 0));
  };

  await browser.startTracing(page, { categories: ['devtools.timeline', 'v8.execute'] });
  await tour(page, [0.8, 0.25, 0.65], noteHeap);
  const traced = JSON.parse(String(await browser.stopTracing())) as { traceEvents: TraceEvent[] };
  const script = scriptPerFrame(traced.traceEvents).sort((a, b) => a - b);

  // Reading pixels is slow, so this has a pass of its own, at places whose tiles are not cached.
  const blanks = await page.evaluateHandle(watchForBlanks, PLOT);
  await tour(page, [0.15], noteHeap);
  return {
    script_p95_ms: script[Math.ceil(0.95 * script.length) - 1],
    blank_frames: (await blanks.jsonValue()).count,
    heap_mb: heap / 1e6,
  };
}

async function main(judder: string, trace: string): Promise<void> {
  const browser = await launchChromium({ whole: true });
  const page = await browser.newPage({ viewport: WINDOW });
  const settings = mkdtempSync(join(tmpdir(), 'judder-bench-'));
  const started = performance.now();
  const server = spawn(judder, ['view', trace, '--no-open'], {
    env: { ...process.env, XDG_CONFIG_HOME: settings },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const lines = createInterface(server.stdout);
    const [url] = (await Promise.race([once(lines, 'line'), once(lines, 'close')])) as [string?];
    if (!url) throw new Error(`${judder} printed no URL`);
    await page.goto(url, { waitUntil: 'commit' });
    await page.waitForFunction(() => document.querySelector('body[data-state="ready"]'));
    const figures = {
      first_picture_ms: performance.now() - started,
      ...(await measure(browser, page)),
    };
    const fields = Object.entries(figures).map(
      ([name, value]) => `"${name}": ${+value.toFixed(2)}`,
    );
    console.log(`{${fields.join(', ')}}`);
  } finally {
    server.kill();
    await browser.close();
    rmSync(settings, { recursive: true });
  }
}

if (process.argv.length === 4) {
  await main(process.argv[2], process.argv[3]);
} else {
  console.error('usage: viewer JUDDER TRACE');
  process.exitCode = 2;
}
