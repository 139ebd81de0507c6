import { once } from "node:events";
import { invalidOptions } from "../../build/workflows/contract/error.js";

/** Trials hold the address, so an eval that goes on needs the port that it noted under `name`. */
export async function listenAsBefore(server, notebook, name) {
  const known = await notebook.read(name);
  await once(server.listen(known ?? 0, "127.0.0.1"), "listening").catch((error) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw invalidOptions(`This eval's port ${known} is taken. If the eval is running, let it end.`);
  });
  const { port } = server.address();
  await notebook.write(name, port);
  return {
    url: `http://127.0.0.1:${port}`,
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}
