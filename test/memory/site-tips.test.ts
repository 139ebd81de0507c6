import { expect, test } from "vitest";
import { tipsFor } from "../../activities/memory/site-tips.js";

test.each([
  ["shop.test", "https://shop.test/a", true],
  ["Shop.Test", "https://www.shop.test.:8443/", true],
  ["*.shop.test", "https://eu.shop.test/", true],
  ["https://shop.test/cart", "https://shop.test/", true],
  ["127.0.0.1:8080", "http://127.0.0.1:8080/", true],
  ["bücher.test", "https://xn--bcher-kva.test/", true],
  ["*", "about:blank", true],
  ["shop.test", "https://myshop.test/", false],
  ["shop.test", "https://shop.test@other.test/shop.test", false],
  ["", "about:blank", false],
])("a tip for %j on %s is shown: %s", (domain, url, shown) => {
  expect(tipsFor(url, [{ domain, rules: ["Tip"] }])).toEqual(shown ? ["Tip"] : []);
});

test("the task's own tips come before the built-in ones", () => {
  const tips = tipsFor("https://en.wikipedia.org/", [{ domain: "wikipedia.org", rules: ["Own"] }]);
  expect(tips).toEqual(["Own", expect.stringContaining("search")]);
});
