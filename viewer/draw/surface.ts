// A canvas to draw on in plot space. Whatever is drawn lands on whole device pixels.

import { clamp } from '../lib/math';
import type { Size } from '../lib/spaces';
import type { Theme } from './theme';

const HATCH_SPACING = 6;

/** The widths of characters, which is quicker than measuring each of a thousand labels. */
const characterWidths = new Map<string, number>();

export class Surface {
  readonly context: CanvasRenderingContext2D;
  readonly width: number;
  readonly height: number;
  /** The thinnest line that is as strong on any screen. */
  readonly hairline: number;
  private readonly ratio = devicePixelRatio;

  /** Clears the canvas, and fits it to `size`. */
  constructor(
    canvas: HTMLCanvasElement,
    size: Size,
    readonly theme: Theme,
  ) {
    const context = canvas.getContext('2d');
    if (!context) throw new Error('This browser has no 2D canvas.');
    const [width, height] = [size.width, size.height].map((side) => Math.round(side * this.ratio));
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
    canvas.style.width = `${width / this.ratio}px`;
    canvas.style.height = `${height / this.ratio}px`;
    context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    context.clearRect(0, 0, size.width + 1, size.height + 1);
    context.font = theme.font;
    context.imageSmoothingEnabled = false;
    this.context = context;
    this.width = size.width;
    this.height = size.height;
    this.hairline = Math.max(Math.floor(this.ratio), 1) / this.ratio;
  }

  snap(position: number): number {
    return Math.round(position * this.ratio) / this.ratio;
  }

  /** Deep in a zoom, a zone's ends are further away than a canvas can count. */
  nearby(x: number): number {
    return clamp(x, -HATCH_SPACING, this.width + HATCH_SPACING);
  }

  /** It is at least a hairline wide and high. */
  fill(color: string, left: number, top: number, right: number, bottom: number, alpha = 1): void {
    const x = this.snap(this.nearby(left));
    const y = this.snap(top);
    this.context.fillStyle = color;
    this.context.globalAlpha = alpha;
    this.context.fillRect(
      x,
      y,
      Math.max(this.snap(this.nearby(right)) - x, this.hairline),
      Math.max(this.snap(bottom) - y, this.hairline),
    );
    this.context.globalAlpha = 1;
  }

  outline(color: string, left: number, top: number, right: number, bottom: number): void {
    const inner = { right: Math.max(right - this.hairline, left), bottom: bottom - this.hairline };
    this.fill(color, left, top, right, top);
    this.fill(color, left, inner.bottom, right, bottom);
    this.fill(color, left, top, left, bottom);
    this.fill(color, inner.right, top, right, bottom);
  }

  /** Slanted lines. Those of neighbouring areas join up. */
  hatch(color: string, left: number, top: number, right: number, bottom: number): void {
    const { context } = this;
    const [from, to] = [this.nearby(left), this.nearby(right)];
    this.clipped(from, top, to, bottom, () => {
      context.beginPath();
      for (
        let sum = from + top - ((from + top) % HATCH_SPACING);
        sum < to + bottom;
        sum += HATCH_SPACING
      ) {
        context.moveTo(sum - top, top);
        context.lineTo(sum - bottom, bottom);
      }
      context.strokeStyle = color;
      context.lineWidth = 1;
      context.stroke();
    });
  }

  clipped(left: number, top: number, right: number, bottom: number, draw: () => void): void {
    const [x, y] = [this.snap(left), this.snap(top)];
    this.context.save();
    this.context.beginPath();
    this.context.rect(x, y, this.snap(right) - x, this.snap(bottom) - y);
    this.context.clip();
    draw();
    this.context.restore();
  }

  /** One line of text, centred on `middle`. */
  text(color: string, text: string, left: number, middle: number, alpha = 1): void {
    this.context.fillStyle = color;
    this.context.globalAlpha = alpha;
    this.context.fillText(text, this.snap(left), this.snap(middle + 4));
    this.context.globalAlpha = 1;
  }

  /** A value of a graph's scale: at the left edge, on a plate that keeps it legible. */
  scaleLabel(text: string, middle: number): void {
    this.fill(this.theme.background, 2, middle - 7, this.measure(text) + 10, middle + 7, 0.8);
    this.text(this.theme.muted, text, 6, middle);
  }

  measure(text: string): number {
    let width = 0;
    for (const character of text) width += this.characterWidth(character);
    return width;
  }

  /** As much of `text` as fits, with an ellipsis for the rest. Empty if that is next to nothing. */
  fit(text: string, room: number): string {
    const ellipsis = this.characterWidth('…');
    let width = 0;
    let kept = 0;
    for (const character of text) {
      width += this.characterWidth(character);
      if (width > room) return kept < 3 ? '' : `${text.slice(0, kept)}…`;
      if (width + ellipsis <= room) kept += character.length;
    }
    return text;
  }

  private characterWidth(character: string): number {
    let width = characterWidths.get(character);
    if (width === undefined) {
      width = this.context.measureText(character).width;
      characterWidths.set(character, width);
    }
    return width;
  }
}
