import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { lacks, pageTest, shows } from "./support/playground.js";

const IDS = readdirSync(new URL("../../www/lessons/", import.meta.url)).map((file) =>
  file.replace(".yaml", ""),
);

const OWN_LESSON = `format: 1
title: <i>Mine</i>
steps:
  - title: First
    text: Look at \`<img src=x>\`.
    server: "1.30"
    manifest: "# one"
  - title: Second
    text: Look again.
    manifest: "# two"
`;

async function predict(app, prediction) {
  await shows(app.status, "Predict first");
  await shows(app.view, /^Choose an answer/);
  await prediction.getByRole("button").first().click();
  await shows(prediction, /Right\.|Not quite\./);
  const right = prediction.getByRole("button", { name: "the right answer" });
  assert.equal(await right.count(), 1);
  await right.click();
  await shows(prediction, "Right.");
}

async function fix(app, task) {
  await shows(task, "Not yet");
  await app.click("Show me");
  await shows(task, "Done.");
}

for (const id of IDS) {
  pageTest(`the lesson ${id} runs from start to end`, async (app) => {
    await app.visit(`#v=1&lesson=${id}`);
    const steps = app.role("navigation", "Steps of the lesson").getByRole("button");
    await steps.first().waitFor();
    const count = await steps.count();
    let challenges = 0;
    for (let number = 1; number <= count; number++) {
      await shows(steps.and(app.page.locator("[aria-current]")), String(number));
      for (const [name, solve] of [
        ["Prediction", predict],
        ["Fix", fix],
      ]) {
        if (await app.role("region", name).isHidden()) continue;
        await solve(app, app.role("region", name));
        challenges++;
      }
      await app.settled();
      await shows(app.view, /\w/);
      assert.equal((await app.alert.allTextContents()).join(""), "");
      await app.click(number < count ? "Next" : "Finish");
    }
    assert.ok(challenges > 0 || id === "examples");
    await shows(app.editor, "This server emulates an older version");
  });
}

pageTest(
  "a lesson has a link to each step, Reset, Back and presenter mode, and keeps the draft",
  async (app) => {
    await app.open();
    await app.paste("# my draft");
    await app.click("Lessons", "The field that vanished", "Next", "Copy a link to this step");
    await app.role("button", "Copied").waitFor();
    assert.equal(new URL(await app.clipboard()).hash, "#v=1&lesson=vanished-field&step=2");
    const [heading, manifest] = [app.page.locator("#lesson-step"), await app.text()];
    const title = await heading.textContent();
    await app.paste("# spoiled");
    await app.click("Reset");
    await lacks(app.editor, "# spoiled");
    assert.equal(await app.text(), manifest);

    await app.page.reload();
    await shows(heading, title);
    await app.page.goBack();
    await lacks(heading, title);
    const size = () => heading.evaluate((element) => Number.parseFloat(getComputedStyle(element).fontSize));
    const usual = await size();
    await app.click("Presenter mode");
    await app.page.keyboard.press("PageDown");
    await shows(heading, title);
    assert.ok((await size()) > usual * 1.4);

    await app.click("Close the lesson");
    await shows(app.editor, /^# my draft$/);
  },
);

pageTest("a teacher's own lesson opens as text, and a faulty one names its line", async (app) => {
  await app.open();
  await app.click("Lessons");
  await app.pick("Open your own lesson file…", { "mine.yaml": OWN_LESSON });
  await shows(app.role("complementary", "Lesson"), /<i>Mine<\/i>.*Look at <img src=x>\./);
  await app.click("Next");
  await shows(app.editor, "# two");
  await app.page.goBack();
  await shows(app.editor, "# one");

  await app.click("Lessons");
  await app.pick("Open your own lesson file…", { "mine.yaml": OWN_LESSON.replace("server:", "sever:") });
  await shows(app.alert, /Line 6: .*sever/);
  await app.visit("#v=1&lesson=no-such-lesson");
  await shows(app.alert, "no-such-lesson could not be downloaded");
});

pageTest("a teacher's lesson opens when dropped, is checked, and travels in a link", async (app) => {
  const faulty = `${OWN_LESSON}    claims: [{get: /version, that: reply.minor, is: "31"}]\n`;
  await app.open("#v=1&s=cut");
  await app.drop(app.editor, { "notes.txt": faulty });
  await shows(app.role("list", "Faults of the lesson"), /Line 11: This claim is false/);
  await lacks(app.page.locator("body"), "This link is damaged");
  await app.click("Next", "Copy a link to this step");
  await app.role("button", "Copied").waitFor();
  await app.page.reload();
  await shows(app.editor, "# two");
  const learner = await app.newTab();
  await learner.open(new URL(await app.clipboard()).hash);
  await shows(learner.editor, "# two");
});

pageTest("progress and presenter mode survive a reload, and no step is skipped", async (app) => {
  await app.open("#v=1&lesson=field-validation&step=3");
  await app.role("button", "Next").dblclick();
  const prediction = app.role("region", "Prediction");
  await shows(app.status, "Predict first");
  await lacks(app.page.locator("header.controls"), "ignores this mode");
  await prediction.getByRole("button").last().click();
  await shows(prediction, "Right.");
  await app.click("Presenter mode");
  await app.page.reload();
  await shows(prediction, "Right.");

  await app.role("combobox", "Server version").press("PageDown");
  await shows(app.page.locator("#lesson-step"), "kubectl fills the gap");
  await app.role("button", "Step 4: Strict, on an old server (done)").waitFor();
  assert.equal(await app.role("combobox", "Server version").inputValue(), "1.24");
});

pageTest("a hover keeps a prediction's answer, and work in an example is not lost unasked", async (app) => {
  await app.open("#v=1&lesson=vanished-field&step=2");
  await app.editor.getByText("hostUsers").hover();
  await app.page.locator(".hint-card").waitFor({ state: "attached" });
  assert.ok(await app.page.locator(".hint-card").isHidden());

  await app.click("Examples", "Norway is false");
  await shows(app.editor, "country");
  await app.paste("# real work");
  await app.click("Close the lesson");
  assert.equal(await app.reloadUnlessAsked(), false);
  await app.click("Reopen it", "Make it my draft");
  await app.saved("# real work");
});

pageTest("the Lessons menu says why releases could not be kept offline", async (app) => {
  await app.page.addInitScript(() => {
    navigator.serviceWorker.register = () => Promise.reject(new DOMException("denied", "SecurityError"));
  });
  await app.open();
  await app.click("Lessons", "Keep every release for offline use");
  await shows(app.role("dialog", "Lessons"), "Not kept: the site could not be stored");
});
