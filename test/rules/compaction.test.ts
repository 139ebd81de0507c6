import fc from "fast-check";
import { expect, test } from "vitest";
import {
  forceCompaction,
  MOST_SCREENSHOTS,
  MOST_TURNS,
  planCompaction,
  screenshotsInNextRequest,
} from "../../workflows/rules/compaction.js";

const SEEDED = { seed: 1, numRuns: 300 };
const window = 100_000;
const rules = fc.record({
  compactionThreshold: fc.constantFrom(0.5, 0.8, 1),
  keepRecentScreenshots: fc.integer({ min: 1, max: 20 }),
});
const occupancy = fc.record({
  tokens: fc.integer({ min: 0, max: 2 * window }),
  window: fc.constant(window),
  tokensPerScreenshot: fc.integer({ min: 500, max: 3000 }),
  screenshotSlack: fc.integer({ min: 0, max: 30 }),
});
const transcript = fc
  .nat(MOST_TURNS - 1)
  .chain((turns) => fc.record({ turns: fc.constant(turns), pruned: fc.nat(turns) }));

test("all through a run, the recent screenshots are sent, never over 20, and none comes back", () => {
  fc.assert(
    fc.property(
      rules,
      fc.array(occupancy, { maxLength: 80, size: "max" }),
      (given, occupancies) => {
        let before = { turns: 0, pruned: 0 };
        for (const last of occupancies) {
          const after = planCompaction(before, last, given).transcript;
          expect(after.pruned).toBeGreaterThanOrEqual(before.pruned);
          expect(screenshotsInNextRequest(after)).toBeLessThanOrEqual(MOST_SCREENSHOTS);
          expect(screenshotsInNextRequest(after)).toBeGreaterThanOrEqual(
            Math.min(given.keepRecentScreenshots, after.turns + 1),
          );
          before = { ...after, turns: after.turns + 1 };
        }
      },
    ),
    SEEDED,
  );
});

test("a summary is made exactly when dropping screenshots would not be enough", () => {
  fc.assert(
    fc.property(transcript, occupancy, rules, (before, last, given) => {
      const { transcript: after, tier } = planCompaction(before, last, given);
      const limit = window * given.compactionThreshold;
      const left = last.tokens - (after.pruned - before.pruned) * last.tokensPerScreenshot;
      expect(tier === undefined).toBe(last.tokens < limit);
      expect(tier === 2).toBe(left >= limit);
    }),
    SEEDED,
  );
});

test("a very long transcript is summarised however large the window", () => {
  const roomy = { tokens: 1, window, tokensPerScreenshot: 1, screenshotSlack: 5 };
  expect(
    planCompaction({ turns: MOST_TURNS, pruned: 0 }, roomy, {
      compactionThreshold: 0.8,
      keepRecentScreenshots: 2,
    }).tier,
  ).toBe(2);
});

test("overflows lead to a summary within two tries, and to nothing once the transcript is empty", () => {
  fc.assert(
    fc.property(transcript, (before) => {
      const first = forceCompaction(before);
      const last = first?.tier === 1 ? forceCompaction(first.transcript) : first;
      expect(last?.tier).toBe(before.turns > 0 ? 2 : undefined);
    }),
    SEEDED,
  );
});
