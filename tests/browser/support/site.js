// Serves dist/ on loopback, under a sub-path so that an absolute URL in the site would fail,
// and under a strict Content-Security-Policy.

import { readDist, serveFiles } from "./files.js";

export const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:";

export async function serveSite() {
  const headers = { "content-security-policy": POLICY };
  return serveFiles(await readDist(), { prefix: "/tools/kubecompat/", headers });
}
