import type { Session } from "../cdp.js";

const EMPTY_PAGE = Buffer.from('<link rel="icon" href="data:,">').toString("base64");

/** While `act` runs, the tab's navigations reach no site, and get an empty reply with this status. */
export async function standingIn(
  session: Session,
  responseCode: 200 | 204,
  act: () => Promise<unknown>,
): Promise<void> {
  const responseHeaders = [{ name: "content-type", value: "text/html" }];
  const stop = session.on("Fetch.requestPaused", ({ requestId }) => {
    void session.tell("Fetch.fulfillRequest", {
      requestId,
      responseCode,
      responseHeaders,
      body: EMPTY_PAGE,
    });
  });
  try {
    // Not awaited: it takes effect at once, but a blocked page does not confirm it.
    void session.tell("Fetch.enable", { patterns: [{ resourceType: "Document" }] });
    await act();
  } finally {
    stop();
    void session.tell("Fetch.disable");
  }
}
