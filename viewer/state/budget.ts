// The time that a frame is meant to take.

const SECOND = 1e9;
/** Rates that programs aim for, fastest first. */
const USUAL_RATES = [1000, 500, 240, 144, 120, 90, 60, 30, 20, 10, 5, 2, 1];
/** A frame that waits for the display may be this much over, and still on time. */
export const SLACK = 1.1;

/** Frames that no usual rate comes near get a budget only as a scale, and cannot miss it. */
export function canBeMissed(budget: number): boolean {
  return budget >= SECOND / USUAL_RATES[0];
}

/** In ns. A `rate` of 0 asks for the fastest usual one that the typical frame keeps to. */
export function budgetFor(rate: number, typical: number): number {
  if (rate) return SECOND / rate;
  const usual = USUAL_RATES.map((each) => SECOND / each).find((time) => typical <= time * SLACK);
  return usual !== undefined && usual <= 4 * typical ? usual : 1.25 * typical;
}
