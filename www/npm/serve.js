#!/usr/bin/env node
// Serves the playground on loopback.

import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, sep } from "node:path";
import { parseArgs } from "node:util";

const USAGE =
  "usage: kubecompat-playground [--port PORT]\nServes the playground on 127.0.0.1. Port 0 takes a free one.";
const SITE = new URL("site/", import.meta.url);
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

function fail(message, status) {
  console.error(`kubecompat-playground: ${message}`);
  process.exit(status);
}

function readOptions() {
  try {
    return parseArgs({
      options: { port: { type: "string", default: "8417" }, help: { type: "boolean", short: "h" } },
    }).values;
  } catch (error) {
    return fail(`${error.message}\n${USAGE}`, 2);
  }
}

const { port, help } = readOptions();
if (help) {
  console.log(USAGE);
  process.exit(0);
}
if (!/^\d+$/.test(port) || Number(port) > 65535) fail(`"${port}" is not a port`, 2);

// Only a listed name is ever read, so no request can reach outside the site.
const names = new Set(readdirSync(SITE, { recursive: true }).map((name) => name.replaceAll(sep, "/")));

const server = createServer(async (request, response) => {
  const name = request.url.split("?")[0].replace(/\/$/, "/index.html").slice(1);
  const body = names.has(name) && (await readFile(new URL(name, SITE)).catch(() => null));
  const type = TYPES[extname(name)] ?? "text/plain; charset=utf-8";
  if (body) response.writeHead(200, { "content-type": type, "content-security-policy": POLICY }).end(body);
  else response.writeHead(404).end("Not found\n");
});
server.on("error", (error) =>
  fail(error.code === "EADDRINUSE" ? `port ${port} is in use; choose another with --port` : error.message, 1),
);
server.listen(Number(port), "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/`));
