// Numbers as words.

export const whole = (number) => Math.round(number).toLocaleString("en");

export const plural = (count, noun) => `${whole(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;

// Halves round as they do in the service's own sentences, which stand beside these figures.
const HALF_EVEN = { maximumFractionDigits: 0, roundingMode: "halfEven", useGrouping: false };
export const hundredths = (share) => Number((share * 100).toLocaleString("en", HALF_EVEN));

export const percent = (share) => `${hundredths(share)}%`;

/** A probability, which never reads as certain. */
export function chance(probability) {
  if (probability < 0.01) return "<1%";
  return probability > 0.99 ? ">99%" : percent(probability);
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
