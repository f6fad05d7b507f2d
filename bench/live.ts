// Measures how long a zone takes from its end in the program to the screen of the live page.
//
//   live JUDDER BEACON COUNT
//
//   median_ms, worst_ms  until the frame after the one that first drew it as ended

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { launchChromium, WINDOW } from './chromium';

/** Runs in the page. It makes `whenDrawn`, which gives the time at which a colour got on screen. */
function watchColors(): void {
  const drawn = new Map<unknown, Promise<number>>();
  const waiting = new Map<unknown, () => void>();
  const { prototype } = CanvasRenderingContext2D;
  prototype.fillRect = new Proxy(Reflect.get(prototype, 'fillRect'), {
    apply(fill, context: CanvasRenderingContext2D, box: [number, number, number, number]) {
      if (!drawn.has(context.fillStyle)) {
        const nextFrame = new Promise(requestAnimationFrame).then(() => Date.now());
        drawn.set(context.fillStyle, nextFrame);
        waiting.get(context.fillStyle)?.();
      }
      fill.apply(context, box);
    },
  });
  const whenDrawn = async (color: string) => {
    if (!drawn.has(color)) await new Promise<void>((resolve) => waiting.set(color, resolve));
    return drawn.get(color);
  };
  Object.assign(window, { whenDrawn });
}

async function main(judder: string, beacon: string, count: number): Promise<void> {
  const directory = mkdtempSync(join(tmpdir(), 'judder-bench-'));
  const browser = await launchChromium({ whole: true });
  const options = ['--view', '--no-open', '-o', join(directory, 'live.judder')];
  const recorder = spawn(judder, ['record', ...options, '--', beacon], {
    env: { ...process.env, XDG_CONFIG_HOME: directory },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const closed = once(recorder, 'close');
  try {
    const lines = createInterface(recorder.stdout)[Symbol.asyncIterator]();
    const nextLine = async () => String((await lines.next()).value);
    const page = await browser.newPage({ viewport: WINDOW });
    await page.addInitScript(watchColors);
    await page.goto(await nextLine());
    await sleep(1000);
    const delays: number[] = [];
    for (let number = 0; number < count; number++) {
      // Or each would end at the same point between two flushes.
      await sleep((number * 37) % 100);
      recorder.stdin.write('\n');
      const ended = Number(await nextLine());
      const shown = page.evaluate<number>(`whenDrawn('#${(0xff0000 + number).toString(16)}')`);
      const never = sleep(10_000, Infinity, { ref: false });
      delays.push(Math.min((await Promise.race([shown, never])) - ended, 10_000));
    }
    delays.sort((a, b) => a - b);
    console.log(`{"median_ms": ${delays[count >> 1]}, "worst_ms": ${delays[count - 1]}}`);
  } finally {
    recorder.kill();
    await Promise.all([browser.close(), closed]);
    rmSync(directory, { recursive: true });
  }
}

if (process.argv.length === 5) {
  await main(process.argv[2], process.argv[3], Number(process.argv[4]));
} else {
  console.error('usage: live JUDDER BEACON COUNT');
  process.exitCode = 2;
}
