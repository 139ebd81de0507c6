import type Sharp from "sharp";

let loading: Promise<typeof Sharp> | undefined;

/** Loads the image library, which takes a tenth of a second that most commands can save. */
export function loadSharp(): Promise<typeof Sharp> {
  return (loading ??= importSharp());
}

async function importSharp(): Promise<typeof Sharp> {
  const { default: sharp } = await import("sharp");
  // No picture is worked on twice, so its cache of operations would only hold dead pixels.
  sharp.cache(false);
  return sharp;
}
