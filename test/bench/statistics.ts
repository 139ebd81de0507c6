export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** The part of a series between two fractions of its length. */
export function between(values, from, to) {
  return values.slice(Math.floor(values.length * from), Math.ceil(values.length * to));
}

/** How long at least one of these `{ from, to }` spans lasts. */
export function coveredBy(spans) {
  let [covered, reached] = [0, -Infinity];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    covered += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return covered;
}
