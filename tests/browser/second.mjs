// The set-up of a suite that looks at the trace which staged_second.c describes.
import { after, before } from 'node:test';

import { serve, stageSecond } from '../support/serving.mjs';
import { launchChromium, NO_PANELS, Viewer } from './viewer.mjs';

/** Call it in describe(). open() shows the trace without panels, and openAt() any server's page. */
export function useSecond() {
  let browser;
  let server;
  const second = stageSecond();
  before(async () => {
    [browser, server] = await Promise.all([launchChromium(), serve(second)]);
  });
  after(() => Promise.all([browser.close(), server.stop()]));

  const openAt = (t, url, options) => Viewer.open(t, browser, url, options);
  const open = (t, fragment = '') => openAt(t, server.url + fragment, NO_PANELS);
  return { second, open, openAt };
}
