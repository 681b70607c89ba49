// A fresh application with three.js: record, build, and draw.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { launch, Project, pageScript, visit } from "./support.js";

test("three.js", async (t) => {
  const [browser, project] = [await launch(t), Project.vite(pageScript("three.js"))];
  const { result: written } = await visit(browser, await project.serve(t));
  const pixels = written.pixels.split(",");

  await t.test("each program is recorded", () => {
    assert.ok(new Set(written.pixels.match(/(\d+,){4}/g)).size > 1000, "the picture has many colours");
    assert.ok(written.programs >= 6);
    assert.equal(project.list("lunargoo-records").length, written.programs);
  });

  const printed = project.build();
  const [url, table] = [await project.serve(t, "preview"), project.read(project.table())];

  await t.test("each is swapped, and the picture matches", async (t) => {
    assert.match(printed, new RegExp(`${written.programs} of ${written.programs} recorded programs`));
    const { result, links, linked } = await visit(browser, url);
    assert.deepEqual(linked, Array(written.programs).fill(true));
    assert.deepEqual(links, { swapped: written.programs, asWritten: 0, failed: 0 });
    assert.equal(result.error, 0);
    const steps = result.pixels
      .split(",")
      .map((value, at) => Math.abs(value - pixels[at]))
      .filter(Boolean);
    t.diagnostic(`${written.programs} programs; ${steps.length} of ${pixels.length} channels differ`);
    assert.ok(steps.length < pixels.length / 1000 && steps.every((step) => step === 1));
  });

  const path = project.table();
  const damages = {
    "valid shaders that compute something else": () =>
      project.write(path, table.replaceAll("gl_Position = ", "gl_Position = -")),
    "its end cut off": () => project.write(path, table.slice(0, -2000)),
    "no file": () => rmSync(project.path(path)),
  };
  for (const [name, damage] of Object.entries(damages)) {
    await t.test(`it still draws when the table has ${name}`, async () => {
      damage();
      const { result, linked } = await visit(browser, url);
      assert.deepEqual(linked, Array(written.programs).fill(false));
      assert.ok(result.pixels === written.pixels);
    });
  }
});
