// Starts the viewer, and draws the page whenever its state has changed.

import { render } from 'preact';

import { Api, fetchTraceCount, type Trace } from './data/api';
import { applyTheme, darkScheme } from './draw/theme';
import { Page, Trouble } from './page';
import { describeFailure } from './state/connection';
import { Desk } from './state/desk';
import { Keyboard } from './state/keyboard';
import { fetchSettings } from './state/settings';

/** A picture that comes later than this, as after a rest, does not make a longer step. */
const LONGEST_STEP_MS = 50;

const root = document.getElementById('page') ?? document.body;
const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

function announce(state: 'loading' | 'ready' | 'failed'): void {
  if (document.body.dataset.state !== state) document.body.dataset.state = state;
}

/** The user's own SQL does not count, since it may never end. */
function isPanelBusy(): boolean {
  const shown = '.dock [role=tabpanel]:not(.away, [aria-label=SQL])';
  return root.querySelector(`${shown} [aria-busy=true]`) !== null;
}

/** The panels render by themselves, so only the document tells when one waits for its answer. */
function watchPanels(onChange: () => void): void {
  let wasBusy = false;
  new MutationObserver(() => {
    if (isPanelBusy() === wasBusy) return;
    wasBusy = !wasBusy;
    onChange();
  }).observe(root, { subtree: true, childList: true, attributeFilter: ['aria-busy', 'class'] });
}

function watchPixelRatio(onChange: () => void): void {
  const onLeave = () => {
    onChange();
    watchPixelRatio(onChange);
  };
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', onLeave, {
    once: true,
  });
}

async function fetchTraces(): Promise<{ api: Api; trace: Trace }[]> {
  const apis = Array.from({ length: await fetchTraceCount() }, (_, index) => new Api(index));
  return Promise.all(apis.map(async (api) => ({ api, trace: await api.trace() })));
}

async function start(): Promise<void> {
  const [traces, storedSettings] = await Promise.all([fetchTraces(), fetchSettings()]);
  let isScheduled = false;
  let lastPicture = 0;
  const onChange = () => {
    if (!isScheduled) requestAnimationFrame(drawPicture);
    isScheduled = true;
  };
  const onMove = () => {
    announce('loading');
    onChange();
  };
  const desk = new Desk(traces, storedSettings, { onChange, onMove });
  const keyboard = new Keyboard(desk);

  function drawPicture(now: number): void {
    const elapsed = Math.min(now - lastPicture, LONGEST_STEP_MS);
    lastPicture = now;
    keyboard.advance(elapsed);
    isScheduled = false;
    const cameras = desk.apps.map((app) => app.camera);
    for (const camera of cameras) {
      if (reducedMotion.matches) camera.arrive();
      camera.advance(elapsed);
    }
    applyTheme(desk.settings.current.theme);
    render(<Page desk={desk} />, root);
    const isFinal = desk.settle() && !isPanelBusy();
    announce(desk.trouble ? 'failed' : isFinal ? 'ready' : 'loading');
    if (cameras.some((camera) => camera.isMoving) || keyboard.isHolding) onChange();
  }

  function closeSheet({ target }: PointerEvent): void {
    if (desk.sheet && target instanceof Element && !target.closest('.sheet, .opener'))
      desk.showSheet(undefined);
  }

  document.title = `${traces.map(({ trace }) => trace.name).join(' and ')} · Judder`;
  desk.followAddress();
  for (const app of desk.apps) void app.connection.beat();
  for (const { live } of desk.apps) if (live.isOn) void live.run();
  addEventListener('popstate', desk.followAddress.bind(desk));
  addEventListener('pointerdown', closeSheet);
  addEventListener('keydown', keyboard.press.bind(keyboard));
  addEventListener('keyup', keyboard.release.bind(keyboard));
  addEventListener('blur', keyboard.releaseAll.bind(keyboard));
  darkScheme.addEventListener('change', onMove);
  watchPixelRatio(onMove);
  watchPanels(onMove);
}

applyTheme('system');
render(<p class="notice">Opening the trace…</p>, root);
start().catch((error: unknown) => {
  render(<Trouble message={describeFailure(error)} />, root);
  announce('failed');
});
