// What was on the screen in a frame.

import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import type { Api } from '../data/api';
import type { App } from '../state/app';
import { useAnswer } from './answer';

interface ImageReply {
  /** Of the frame that it was taken in, which may be an earlier one, or one of another set. */
  readonly number: number;
  readonly frame_set: string;
  readonly track_id: number;
  readonly jpeg_base64: string;
}

interface Props {
  readonly app: App;
  /** The track of the frame. */
  readonly set: number;
  readonly number: number;
}

interface Picture {
  readonly bitmap: ImageBitmap;
  readonly label: string;
  readonly isOfThatFrame: boolean;
}

// The page may load no `data:` or `blob:` address, so the picture is drawn on a canvas.
async function loadPicture(
  api: Api,
  set: number,
  number: number,
  signal: AbortSignal,
): Promise<Picture | null> {
  const parameters = { frame_track: set, frame: number };
  const reply = await api.json<ImageReply | null>('frame_image', parameters, signal);
  if (!reply) return null;
  const bytes = Uint8Array.from(atob(reply.jpeg_base64), (letter) => letter.charCodeAt(0));
  const isOfSet = reply.track_id === set;
  return {
    bitmap: await createImageBitmap(new Blob([bytes], { type: 'image/jpeg' })),
    label: `Picture of frame ${reply.number}${isOfSet ? '' : ` of ${reply.frame_set}`}`,
    isOfThatFrame: isOfSet && reply.number === number,
  };
}

function Drawing({ bitmap, label }: Picture): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    canvas.current?.getContext('2d')?.drawImage(bitmap, 0, 0);
    return () => {
      bitmap.close();
    };
  }, [bitmap]);
  return (
    <canvas
      ref={canvas}
      role="img"
      aria-label={label}
      width={bitmap.width}
      height={bitmap.height}
    />
  );
}

/** The one before stays, dimmed, until the next has come, so that the page does not jump. */
function Figure({ app, set, number }: Props): JSX.Element | null {
  const { reply, error, isBusy } = useAnswer(
    (signal) => loadPicture(app.api, set, number, signal),
    [app, set, number],
  );
  if (!reply && !error) return null;
  return (
    <figure class="frame-image" aria-busy={isBusy}>
      {reply && <Drawing {...reply} />}
      {!reply?.isOfThatFrame && <figcaption>{reply?.label ?? `No picture: ${error}`}</figcaption>}
    </figure>
  );
}

export function FrameImage(props: Props): JSX.Element | null {
  return props.app.trace.has_images ? <Figure {...props} /> : null;
}
