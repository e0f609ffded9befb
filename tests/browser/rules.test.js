import assert from "node:assert/strict";
import { pageTest, shows } from "./support/playground.js";
import { DEFINITION, WIDGET } from "./support/widgets.js";

const WITH_RULES = `${DEFINITION}---\n${WIDGET}`;
const WITHOUT_RULES = WITH_RULES.replace(/ *x-kubernetes-validations.*\n/, "").replace("low: 2", "low: two");

pageTest("the CEL library is downloaded only for a schema with rules, and once", async (playground) => {
  const downloads = [];
  playground.page.context().on("request", (request) => {
    if (/\/rules[._]/.test(request.url())) downloads.push(request.url().split("/").pop());
  });
  await playground.open();
  await playground.paste(WITHOUT_RULES);
  await shows(playground.problems, "must be of type integer");
  assert.deepEqual(downloads, []);

  await playground.paste(WITH_RULES);
  await shows(playground.problems, "low is above high");
  await playground.paste(WITH_RULES.replace("self.low <=", "self.lowest <="));
  await shows(playground.problems, "undefined field 'lowest'");
  assert.deepEqual(downloads, ["rules.js", "rules_bg.wasm"]);
});

pageTest("rules are evaluated where no worker can start", async (playground) => {
  await playground.page.addInitScript(() => delete window.Worker);
  await playground.open();
  await playground.paste(WITH_RULES);
  await shows(playground.problems, "low is above high");
});

pageTest(
  "a failed download leaves rules not evaluated, and the next edit tries again",
  async (playground) => {
    const context = playground.page.context();
    await context.route("**/rules_bg.wasm", (route) => route.abort());
    await playground.open();
    await playground.paste(WITH_RULES);
    await shows(playground.page.locator("body"), "the CEL library is not available");

    await context.unroute("**/rules_bg.wasm");
    await playground.editor.press("Enter");
    await shows(playground.problems, "low is above high");
  },
);
