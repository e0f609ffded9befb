import assert from "node:assert/strict";
import { lacks, pageTest, shows } from "./support/playground.js";

/** Runs `prelude` in the worker before its own code. */
function tamperWithWorker(app, prelude) {
  return app.page.context().route("**/engine-worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${prelude})();${await response.text()}` });
  });
}

for (const file of ["app_bg.wasm", "worker_bg.wasm", "releases/index.json", "releases/1.36.json"]) {
  pageTest(`a failed download of ${file} offers a retry`, async (app) => {
    await app.page.context().route(`**/${file}`, (route) => route.abort());
    await app.visit();
    await shows(app.alert, "could not be");
    await app.page.context().unrouteAll();
    await app.role("button", "Retry").click();
    await shows(app.status, "201 Created");
  });
}

pageTest("a damaged release is downloaded again", async (app) => {
  await app.page.route("**/1.36.json", (route) => route.fulfill({ body: "<html>" }), { times: 1 });
  await app.visit();
  await shows(app.alert, "Release 1.36 arrived damaged");
  await app.role("button", "Retry").click();
  await shows(app.status, "201 Created");
});

pageTest("while a release loads the last result stays, dimmed, and another can be picked", async (app) => {
  await app.open();
  await app.page.route("**/1.30.json", () => {});
  await app.select("Server version", "1.30");
  await shows(app.status, "Loading Kubernetes 1.30");
  await shows(app.dimmedView, "hostnameOverride: shop");
  await app.select("Server version", "1.36");
  await shows(app.status, "201 Created");
});

pageTest("without workers the engine runs in the page", async (app) => {
  await app.page.addInitScript(() => {
    window.Worker = undefined;
  });
  await app.open();
  await shows(app.status, "1 field silently dropped");
  assert.deepEqual(app.page.workers(), []);
});

pageTest("a worker that dies is restarted, and the text is intact", async (app) => {
  await tamperWithWorker(app, () =>
    addEventListener("message", (event) => {
      if (event.data.question.scenario.manifest === "# fatal") event.data.question = null;
    }),
  );
  await app.open();
  const replacement = app.page.waitForEvent("worker");
  await app.paste("# fatal");
  await shows(app.alert, "The engine stopped and was restarted");
  await replacement;
  await shows(app.editor, /^# fatal$/);

  await app.editor.press("!");
  await shows(app.status, "Nothing to send");
  await lacks(app.page.locator("body"), "was restarted");
});

pageTest("a worker that hangs is restarted, and gets only the newest question", async (app) => {
  await tamperWithWorker(app, () =>
    addEventListener("message", (event) => {
      while (/^# hangs?$/.test(event.data.question.scenario.manifest));
    }),
  );
  await app.page.clock.install();
  await app.open();
  await app.paste("# hang");
  await app.page.clock.fastForward(10_000);
  await shows(app.alert, "no answer in 10 seconds");
  await app.role("button", "Reset to the example").click();
  await shows(app.status, "201 Created");

  await app.paste("# hang");
  await app.editor.pressSequentially("s no more");
  await app.page.clock.fastForward(10_000);
  await shows(app.status, "Nothing to send");
  await shows(app.editor, /^# hangs no more$/);
});
