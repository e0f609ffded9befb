// WebKitGTK through its WebDriver. It has no headless mode, so it gets a display of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { findOnPath } from "./browser.js";
import { eventually } from "./eventually.js";

const [driver, xvfb] = [findOnPath("WebKitWebDriver"), findOnPath("Xvfb")];

export const webkit = {
  name: "WebKit",
  missing: !(driver && xvfb) && "found no WebKitWebDriver or no Xvfb on PATH",

  /** A tab in a new profile, which lasts as long as the test. */
  async open(t) {
    const display = spawn(xvfb, ["-displayfd", "1", "-nolisten", "tcp"], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    t.after(() => display.kill());
    const [number] = await once(display.stdout, "data", { signal: AbortSignal.timeout(60_000) });
    const env = {
      ...process.env,
      DISPLAY: `:${String(number).trim()}`,
      GDK_BACKEND: "x11",
      // It needs no desktop session, and would start one.
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
    };
    const port = await freePort();
    // In a group of its own, so that the browser ends with it.
    const server = spawn(driver, ["--host=127.0.0.1", `--port=${port}`], {
      env,
      stdio: "ignore",
      detached: true,
    });
    t.after(() => process.kill(-server.pid));

    const url = `http://127.0.0.1:${port}`;
    await eventually(() => fetch(`${url}/status`));
    const { sessionId } = await post(`${url}/session`, { capabilities: {} });
    const command = (name, body) => post(`${url}/session/${sessionId}/${name}`, body);
    const evaluate = (code, ...args) =>
      command("execute/sync", { script: `return (${code})(...arguments)`, args });
    const press = (value) => ["keyDown", "keyUp"].map((type) => ({ type, value }));
    return {
      async visit(url) {
        // Where a page asks to stay, this driver sometimes never answers.
        await evaluate(() =>
          addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), true),
        );
        await command("url", { url });
      },
      evaluate,
      type: (text) =>
        command("actions", { actions: [{ type: "key", id: "keys", actions: [...text].flatMap(press) }] }),
    };
  },
};

async function post(url, body) {
  const signal = AbortSignal.timeout(60_000);
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body), signal });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
