// Serves files from memory on loopback, for tests that need a second origin or change a deployment.

import { createServer } from "node:http";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { readTree } from "../../../www/tree.js";

export const DIST = fileURLToPath(new URL("../../../dist/", import.meta.url));

const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export const typeOf = (name) => TYPES[extname(name)] ?? "text/plain";

export function readDist() {
  return readTree(DIST);
}

/** The result's `files` and `isDown` may be changed. `requested` lists the names that were asked for. */
export async function serveFiles(files, { prefix = "/a/b/", headers = {} } = {}) {
  const site = { files, isDown: false, requested: [] };
  const server = createServer((request, response) => {
    if (site.isDown) return request.socket.destroy();
    const [path] = request.url.split("?");
    const name = path.startsWith(prefix) ? path.slice(prefix.length) || "index.html" : "";
    site.requested.push(name);
    if (!Object.hasOwn(site.files, name)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": typeOf(name), ...headers }).end(site.files[name]);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  site.url = `http://127.0.0.1:${server.address().port}${prefix}`;
  site.close = () => server.close().closeAllConnections();
  return site;
}
