// Serves dist/ on loopback, under a sub-path so that an absolute URL in the site would fail,
// and under a strict Content-Security-Policy.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

const DIST = new URL("../../../dist/", import.meta.url);
const PREFIX = "/tools/kubecompat/";
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".yaml": "application/yaml",
};

export async function serveSite() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const file = pathname.slice(PREFIX.length) || "index.html";
    const body =
      pathname.startsWith(PREFIX) && (await readFile(new URL(`./${file}`, DIST)).catch(() => null));
    if (body)
      response
        .writeHead(200, { "content-type": TYPES[extname(file)], "content-security-policy": POLICY })
        .end(body);
    else response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${server.address().port}${PREFIX}`, close: () => server.close() };
}
