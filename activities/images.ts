import type Sharp from "sharp";

/** Loads the image library, which takes a tenth of a second that most commands can save. */
export async function loadSharp(): Promise<typeof Sharp> {
  const { default: sharp } = await import("sharp");
  // No picture is worked on twice, so its cache of operations would only hold dead pixels.
  sharp.cache(false);
  return sharp;
}
