// Numbers as words.

export const whole = (number) => Math.round(number).toLocaleString("en");

export const plural = (count, noun) => `${whole(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(share * 100)}%`;

/** A probability, which never reads as certain. */
export function chance(probability) {
  if (probability < 0.01) return "<1%";
  return probability > 0.99 ? ">99%" : percent(probability);
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
