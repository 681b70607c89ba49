// A swap changes nothing that an application can observe, and what cannot be swapped runs as written.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { paint, VERTEX } from "./pages/gl.js";
import { APP, installed, launch, Project, pageScript, visit } from "./support.js";

const { fingerprint } = await installed("lunargoo/src/browser/fingerprint.js");
const { saveRecord } = await installed("lunargoo/src/records.js");
const { buildTable } = await installed("lunargoo/src/table.js");

test("the habits of applications", async (t) => {
  const browser = await launch(t);
  const files = {
    "gl.js": pageScript("gl.js"),
    "worker.js": pageScript("worker.js"),
    "worker.frag": paint("2.0 * 3.5"),
  };
  const project = Project.vite(pageScript("habits.js"), files, {}, { base: "/game/" });
  const development = await project.serve(t);
  const { result: written } = await visit(browser, development);

  await t.test("the habits show what they are meant to", () => {
    assert.deepEqual(written.observed.sourceChangedButNotCompiled, [255, 0, 0, 255, 0]);
    assert.deepEqual(written.observed.deviceMacros, [51, 51, 255]);
    assert.deepEqual(written.observed.validOnlyInWebGl1, [true, false]);
    assert.deepEqual(written.observed.needlessInputsOfEs100, [
      ["flat2 1", "opacity 1", "sky 1", "turns[0] 4"],
      ["first 0", "position 1"],
    ]);
    assert.deepEqual(written.observed.transformFeedback, [7, 8]);
    assert.deepEqual(written.observed.methodsWrapped[0], [128, 0, 0, 128, 0]);
    assert.equal(written.observed.methodsWrapped[2].length, 5, "only the application's own calls");
  });

  await t.test("records are stable, and only of programs that link", async () => {
    const records = () => project.list("lunargoo-records").map((name) => project.read(`lunargoo-records/${name}`));
    const first = records();
    await visit(browser, development);
    assert.deepEqual(records(), first);
    const red = {
      version: 1,
      active: ["position"],
      vertex: VERTEX.split("\n"),
      fragment: paint("1.0, 0.0, 0.0, 1.0").split("\n"),
    };
    assert.ok(first.includes(`${JSON.stringify(red, null, 2)}\n`));
    assert.ok(!first.join().includes("missing"));
  });

  assert.doesNotMatch(project.build(), /will run as written/);
  const [url, script] = [await project.serve(t, "preview"), project.read(project.table())];

  await t.test("each is swapped where it can be, and observes the same", async () => {
    const { result } = await visit(browser, url);
    assert.deepEqual(result.observed, written.observed);
    const partly = Object.entries(result.swaps).filter(([, swaps]) => !swaps.length || swaps.includes(false));
    assert.deepEqual(Object.fromEntries(partly), {
      sharedShader: [true, false, true],
      deviceMacros: [true, false, true],
      validOnlyInWebGl1: [true, false],
      methodWrappedBeforeTheShim: [false],
      lostContext: [false],
      brokenShader: [false],
    });
    assert.equal(result.waits, 0, "links stay parallel");
    assert.deepEqual(result.worker, { ...written.worker, links: { swapped: 1, asWritten: 0, failed: 0 } });
    assert.match(result.worker.imported, /7\.0/);
    assert.match(script, /\\u003c\/script>/);
  });

  const start = script.lastIndexOf("\n{") + 1;
  const entries = Object.entries(JSON.parse(script.slice(start, script.lastIndexOf(")"))));
  const failures = {
    compile: (vertex, fragment) => [vertex, `${fragment} nonsense`],
    link: (vertex, fragment) => [
      vertex,
      fragment.replace(
        "void main() {",
        "uniform highp vec4 all[60000]; void main() { if (all[int(0.0)] == all[59999]) discard;",
      ),
    ],
  };
  for (const [step, spoil] of Object.entries(failures)) {
    await t.test(`a replacement that fails to ${step} gives way to the source`, async () => {
      const spoilt = entries.map(([key, texts]) => [key, [...spoil(...texts), fingerprint(key, ...spoil(...texts))]]);
      project.write(project.table(), `${script.slice(0, start)}${JSON.stringify(Object.fromEntries(spoilt))});`);
      const { result, links } = await visit(browser, url);
      assert.deepEqual(result.observed, written.observed);
      assert.ok(links.swapped === 0 && links.failed > 15);
    });
  }
});

test("a record that cannot be used is named, and stops no other", async () => {
  const files = {
    "secret.glsl": "#define SECRET 0.8125",
    "shaders/cut.json": '{"version": 1, "ver',
    "shaders/later.json": '{"version": 2}',
    "deep/page.html": "<!doctype html><head></head>",
  };
  const config = { base: "./", build: { rollupOptions: { input: ["index.html", "deep/page.html"] } } };
  const project = Project.vite("", files, { records: "shaders", level: "s" }, config);
  const secret = JSON.stringify(project.path("secret.glsl"));
  for (const fragment of [
    paint("vec2(2.0 * 3.5, unneeded).xxxx", "uniform mediump float unneeded;"),
    paint("missing"),
    "void main() { if (true) discard; gl_FragColor = vec4(1.0); }",
    paint("SECRET", `#include ${secret}`),
    paint("SECRET", `/* */ # /* */ inc\\\nlude ${secret}`),
    paint("1.0", "#ifdef GL_WEBGL_unheard_of\n#extension GL_WEBGL_unheard_of : enable\nnovelty;\n#endif"),
    paint("1.0", "#version 330"),
  ]) {
    await saveRecord(project.path("shaders"), { vertex: VERTEX, fragment, active: ["unneeded"] });
  }
  const printed = project.build();
  assert.match(printed, /1 of 9 recorded programs will be swapped/);
  assert.equal(printed.match(/shaders\/\w+\.json will run as written/g).length, 8);
  assert.match(printed, /frag shader, line 3: `missing`/);
  assert.equal(printed.match(/has an #include/g).length, 2);
  assert.match(project.read(project.table()), /void main\(\)\{ \{ bool gla_active; gla_active = unneeded == unneeded/);
  assert.match(project.read("dist/index.html"), /src="\.\/assets\/lunargoo-/);
  assert.match(project.read("dist/deep/page.html"), /src="\.\.\/assets\/lunargoo-/);
});

test("records whose fingerprints collide are left out", async () => {
  const { root } = new Project({});
  for (const colour of ["0.2", "0.4"]) await saveRecord(root, { vertex: VERTEX, fragment: paint(colour), active: [] });
  const { script, refusals } = await buildTable(root, {}, () => "one key");
  assert.deepEqual([script, refusals.length], ["", 2]);
});

test("each quarter of a fingerprint tells near texts apart", () => {
  const text = paint("0.2").repeat(20);
  const near = [...text].flatMap((_, at) => [
    fingerprint(text.slice(0, at), text.slice(at)),
    fingerprint(`${text.slice(0, at)}@${text.slice(at + 1)}`, ""),
  ]);
  for (const at of [0, 8, 16, 24]) assert.equal(new Set(near.map((key) => key.slice(at, at + 8))).size, near.length);
});

test("with no records a build adds nothing, and with no program it fails", async () => {
  const project = Project.vite("", {}, { program: "./absent" });
  project.build();
  assert.doesNotMatch(project.read("dist/index.html"), /lunargoo/);
  await saveRecord(project.path("lunargoo-records"), { vertex: VERTEX, fragment: paint("1.0"), active: [] });
  assert.throws(() => project.build(), /cannot run \.\/absent/);
  // Its path starts from Vite's root, wherever Vite is run.
  symlinkSync(`${APP}/node_modules/.bin/lunargoo`, project.path("absent"));
  assert.match(new Project({}).run("vite", "build", project.root).all, /1 of 1 recorded programs/);
});
