// The pages of `batch --report` and `test --report`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, Project } from "./support.js";

const MARKUP = "</pre></script><!--<script>document.title = 'ran'</script><img src=x>&amp;";
const NAME = "in/<img src=x>.frag";
const SOURCE = `#version 330
#include "common/gain.glsl"
in float v; out vec4 colour; /* two
lines of float */

// ${MARKUP}
void main() { colour = vec4(v * GAIN * 3.5); }
${"// padding\n".repeat(100)}`;
const VERTEX = "#version 330\nin vec4 p;\nvoid main() { gl_Position = p; }\n";

/** The page must have no error, and ask for no other file. */
async function open(t, browser, project) {
  const [page, troubles] = [await browser.newPage(), []];
  const url = pathToFileURL(project.path("page.html")).href;
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  t.after(() => assert.deepEqual(troubles, []));
  await page.goto(url);
  return page;
}

const texts = (root, selector) => root.locator(`${selector}:visible`).allTextContents();

/** Chooses a tab, and gives its listing once `word` is in it. */
async function listing(pane, label, word) {
  await pane.getByRole("tab", { name: label }).click();
  await pane.locator(".listing", { hasText: word }).waitFor();
  return `${(await texts(pane, ".line")).join("\n")}\n`;
}

test("reports", async (t) => {
  const browser = await launch(t);

  await t.test("of a batch", async (t) => {
    const project = new Project({
      [NAME]: SOURCE,
      "in/common/gain.glsl": '#include "two.glsl"\n#define GAIN TWO\n',
      "in/common/two.glsl": "#define TWO 2.0\n",
      "in/bad.frag": '#version 330\n#include "common/slip.glsl"\n',
      "in/common/slip.glsl": `${"\n".repeat(1500)}float x = missing;\n${"// more\n".repeat(1500)}`,
      "in/c.vert": VERTEX,
      "host.glsl": "// of the host\n",
    });
    const run = (...words) => project.run("lunargoo", ...words, "--prelude", "host.glsl");
    assert.equal(run("batch", "in", "--out-dir", "out", "--report", "page.html").status, 1);
    const page = await open(t, browser, project);
    const [good, bad] = [0, 1].map((at) => page.locator("#shaders > tbody").nth(at));
    const [source, result] = [0, 1].map((at) => good.locator(".pane").nth(at));

    await t.test("a failure is open at its line, in its included file", async () => {
      assert.match(await bad.locator(".message").textContent(), /in\/common\/slip.glsl:1501:/);
      assert.equal(await bad.locator(".marked").getAttribute("data-number"), "1501");
      assert.deepEqual(await texts(bad, ".marked + .mark"), ["`missing`: undeclared identifier"]);
      const [frame, line] = [await bad.locator(".listing").boundingBox(), await bad.locator(".marked").boundingBox()];
      assert.ok(frame.y < line.y && line.y < frame.y + frame.height);
      await bad.getByText("Show more lines").click();
      assert.equal(await bad.locator(".line").count(), 3001);
    });

    await t.test("each form is whole, and stays text", async () => {
      await good.locator(".name button").click();
      assert.equal(await listing(source, "img", "padding"), SOURCE);
      const forms = { Output: ["glsl", "LunarGOO"], "Top IR": ["top", "define"], "Bottom IR": ["bottom", "7.0"] };
      for (const [label, [form, word]] of Object.entries(forms)) {
        assert.equal(await listing(result, label, word), run("--emit", form, NAME).out);
      }
      assert.equal((await source.boundingBox()).y, (await result.boundingBox()).y, "they are side by side");
      assert.equal(await page.title(), "lunargoo batch: 2 translated, 1 failed");
      assert.equal(await page.locator("img").count(), 0);
    });

    await t.test("lines have numbers and colours", async () => {
      const number = (line) => getComputedStyle(line, "::before").content;
      assert.equal(await source.locator(".line", { hasText: "main" }).evaluate(number), '"7"');
      assert.deepEqual(await texts(source, ".type"), ["float", "vec4", "void", "vec4"]);
      assert.deepEqual(await texts(source, ".literal"), ["330", "3.5"]);
      assert.deepEqual((await texts(source, ".comment")).slice(0, 2), ["/* two", "lines of float */"]);
      const colours = (spans) => new Set(spans.map((span) => getComputedStyle(span).color)).size;
      assert.equal(await source.locator(".type, .literal, .comment, .keyword").evaluateAll(colours), 4);
    });

    await t.test("an #include leads to its file", async () => {
      assert.deepEqual(await texts(source, "[role=tab]"), ["<img src=x>.frag", "host.glsl", "gain.glsl", "two.glsl"]);
      for (const name of ['"common/gain.glsl"', '"two.glsl"']) await source.getByText(name).click();
      await source.getByText("#define TWO 2.0").waitFor();
    });

    await t.test("the figures are those of --emit stats", async () => {
      const { estimates } = JSON.parse(run("--emit", "stats", NAME).out);
      const gpus = ["adreno", "mali", "apple", "amd"];
      const figures = gpus.map((gpu) => `${estimates[gpu].before} → ${estimates[gpu].after}`);
      const bytes = [NAME, "host.glsl", "in/common/gain.glsl", "in/common/two.glsl"].map(project.read).join("").length;
      const plain = (cells) => cells.map((cell) => cell.replace(/[−+].*/, ""));
      const cells = await texts(good, "> tr:first-child > td");
      assert.deepEqual(cells.slice(0, 3), [NAME, "translated", "2 → 1−50%"]);
      assert.deepEqual(plain(cells.slice(3)), [`${bytes.toLocaleString("en")} → ${run(NAME).out.length}`, ...figures]);
      assert.deepEqual((await texts(page, "th")).slice(4), gpus);
      assert.deepEqual(
        plain(await texts(good, ".estimate")),
        gpus.map((gpu, at) => gpu + figures[at]),
      );
      await listing(result, "Operations", /multiply2 → 1/);
    });

    await t.test("it sorts and filters", async () => {
      const names = () => texts(page, "td.name");
      await page.selectOption("#key", "before");
      // As text, 62 would come after 1,300.
      for (const order of [
        ["in/c.vert", NAME],
        [NAME, "in/c.vert"],
      ]) {
        await page.getByRole("button", { name: "Bytes" }).click();
        assert.deepEqual(await names(), [...order, "in/bad.frag"]);
      }
      for (const [words, name] of [
        ["FAIL", "in/bad.frag"],
        ["undeclared", "in/bad.frag"],
        ["frag two.glsl", NAME],
      ]) {
        await page.fill("#filter", words);
        assert.deepEqual(await names(), [name]);
      }
      assert.deepEqual((await texts(page, ".total td")).slice(0, 3), ["1 of 3", "", "2 → 1−50%"]);
      await page.fill("#filter", "");
      await page.selectOption("#kind", "failed");
      assert.deepEqual(await names(), ["in/bad.frag"]);
    });
  });

  await t.test("of a test that failed, with its diff", async (t) => {
    const fragment = "#version 330\nout float c;\nvoid main() { c = 2.0 * 3.5; }\n";
    const project = new Project({ "test/a.frag": fragment, "test/b.vert": VERTEX });
    assert.equal(project.run("lunargoo", "test", "--bless").status, 0);
    project.write("test/a.frag", fragment.replace("3.5", "4.5"));
    project.write("baseResults/a.frag.out", `${project.read("baseResults/a.frag.out")}${MARKUP}\n`);
    project.write("baseResults/gone.frag.out", project.read("baseResults/b.vert.out"));
    assert.equal(project.run("lunargoo", "test", "--report", "page.html").status, 1);
    const page = await open(t, browser, project);
    assert.deepEqual(await texts(page, "td.verdict"), ["failed", "passed", "failed"]);
    const removed = await texts(page, ".removed");
    assert.ok(removed.includes(`-${MARKUP}`) && removed.join().includes("7.0"));
    assert.match((await texts(page, ".added")).join(), /9\.0/);
    assert.match((await texts(page, ".message")).join(), /no such test/);
  });

  await t.test("of many variants, which share their texts and are drawn as they are reached", async (t) => {
    const values = Array.from({ length: 210 }, (_, at) => at);
    const noise = Array.from({ length: 5000 }, (_, at) => Math.sin(at)).join();
    const project = new Project({
      "a.vert": `${VERTEX}// ${noise}\n`,
      "all.toml": `version = 1\n[[shader]]\nfile = "a.vert"\naxes = { N = [${values}] }\n`,
    });
    project.run("lunargoo", "batch", "--manifest", "all.toml", "--out-dir", "out", "--report", "page.html");
    assert.ok(project.read("page.html").length < 4 * noise.length);
    const page = await open(t, browser, project);
    assert.equal(await page.locator("td.name").count(), 100);
    await page.locator(".note").scrollIntoViewIfNeeded();
    await page.locator("td.name").nth(199).waitFor();
    await page.fill("#filter", "N-209");
    assert.deepEqual(await texts(page, "td.name"), ["a.N-209.vert"]);
  });
});
