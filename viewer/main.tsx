// Starts the viewer, and draws the page whenever its state has changed.
//
// The layers import only leftward: lib, data, state, draw, views.

import { render } from 'preact';

import { Api, type Trace } from './data/api';
import { darkScheme } from './draw/theme';
import { App } from './state/app';
import { describeFailure } from './state/connection';
import { Keyboard } from './state/keyboard';
import { Page, Trouble } from './views/page';

/** A picture that comes later than this, as after a rest, does not make a longer step. */
const LONGEST_STEP_MS = 50;

const api = new Api(0);
const root = document.getElementById('page') ?? document.body;
const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

function announce(state: 'loading' | 'ready' | 'failed'): void {
  if (document.body.dataset.state !== state) document.body.dataset.state = state;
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

function show(trace: Trace): void {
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
  const app = new App(api, trace, { onChange, onMove });
  const keyboard = new Keyboard(app);

  function drawPicture(now: number): void {
    const elapsed = Math.min(now - lastPicture, LONGEST_STEP_MS);
    lastPicture = now;
    keyboard.advance(elapsed);
    isScheduled = false;
    if (reducedMotion.matches) app.camera.arrive();
    app.camera.advance(elapsed);
    render(<Page app={app} />, root);
    const isFinal = app.settle();
    announce(app.connection.trouble ? 'failed' : isFinal ? 'ready' : 'loading');
    if (app.camera.isMoving || keyboard.isHolding) onChange();
  }

  document.title = `${trace.name} · Judder`;
  app.followAddress();
  void app.connection.beat();
  addEventListener('popstate', app.followAddress.bind(app));
  addEventListener('keydown', keyboard.press.bind(keyboard));
  addEventListener('keyup', keyboard.release.bind(keyboard));
  addEventListener('blur', keyboard.releaseAll.bind(keyboard));
  darkScheme.addEventListener('change', onMove);
  watchPixelRatio(onMove);
}

render(<p class="notice">Opening the trace…</p>, root);
api.trace().then(show, (error: unknown) => {
  render(<Trouble message={describeFailure(error)} />, root);
  announce('failed');
});
