// Shaders that are files.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { installed, launch, Project, visit } from "./support.js";

const WATER = `#version 300 es
precision mediump float;
#include <light $ #1.glsl>
#pragma note </script> \`\${1}\` $&
out vec4 colour;
void main() { colour = vec4(light() * GAIN); }
`;
const LIGHT = "shared files/light $ #1.glsl";
const light = (body, name = "light") => `// Light\nfloat ${name}() {\n  return ${body};\n}\n`;
const MAIN = `import text from "./water.frag"; import raw from "./water.frag?raw"; globalThis.result = { text, raw };`;
const OPTIONS = { imports: { include: ["shared files"], defines: { GAIN: "2.0" } } };

test("an imported shader", async (t) => {
  const [browser, project] = [await launch(t), Project.vite(MAIN, { "water.frag": WATER }, OPTIONS)];
  const page = await browser.newPage();
  await page.goto(await project.serve(t));
  const shows = (text) => page.waitForFunction((text) => globalThis.result?.text.includes(text), text);
  const overlay = (part, hasText) => page.locator(`vite-error-overlay .${part}`, { hasText }).first().waitFor();

  await t.test("a missing include shows in the overlay, until it is made", async () => {
    await overlay("file", "water.frag:3:");
    project.write(LIGHT, light("3.5"));
    await shows("vec4(7.0)");
  });

  await t.test("a change to an include reloads it", async () => {
    project.write(LIGHT, light("4.5"));
    await shows("vec4(9.0)");
  });

  await t.test("an error in an include shows at its line", async () => {
    project.write(LIGHT, light("missing"));
    await overlay("file", `${LIGHT}:3:10`);
    await overlay("message", "`missing`: undeclared identifier");
    await overlay("frame", "return missing;");
  });

  await t.test("an error in the shader can be mended in its include", async () => {
    project.write(LIGHT, light("1.0", "lamp"));
    await overlay("file", "water.frag:6:");
    assert.throws(() => project.build(), /water\.frag:6/);
    project.write(LIGHT, light("5.5"));
    await shows("vec4(11.0)");
  });

  await t.test("a build has the text that the command gives", async (t) => {
    project.build();
    const { result } = await visit(browser, await project.serve(t, "preview"));
    const text = project.run("lunargoo", "water.frag", "-I", "shared files", "-DGAIN=2.0").out;
    assert.deepEqual(result, { text, raw: WATER });
    assert.match(text, /<\/script>/);
  });
});

test("an include outside the root is watched", async (t) => {
  const outside = new Project({ [LIGHT]: light("3.5") });
  const imports = { ...OPTIONS.imports, include: [outside.path("shared files")] };
  const page = await (await launch(t)).newPage();
  await page.goto(await Project.vite(MAIN, { "water.frag": WATER }, { imports }).serve(t));
  await page.waitForFunction(() => globalThis.result?.text.includes("vec4(7.0)"));
  outside.write(LIGHT, light("4.5"));
  await page.waitForFunction(() => globalThis.result?.text.includes("vec4(9.0)"));
});

test("a shader that Vite may not serve stays unserved", async (t) => {
  const outside = new Project({ "a.frag": "void main() { gl_FragColor = vec4(0.8125); }" });
  const url = await Project.vite("", {}, {}, { server: { fs: { allow: ["."] } } }).serve(t);
  assert.doesNotMatch(await (await fetch(`${url}@fs${outside.path("a.frag")}?import`)).text(), /0\.8125/);
});

test("`translate`", async () => {
  const { translate } = await installed("lunargoo/src/index.js");
  const project = new Project({ "water.frag": WATER, [LIGHT]: light("3.5") });
  const options = { root: project.root, ...OPTIONS.imports };
  const { text, dependencies } = await translate("water.frag", { ...options, target: "100", level: "s" });
  assert.match(text, /main\(\)\{gl_FragColor=/);
  assert.deepEqual(dependencies, [project.path(LIGHT)]);
  await assert.rejects(translate("water.frag", { ...options, gpus: ["abacus"] }), /abacus/);
  await assert.rejects(translate("absent.frag", options), /absent\.frag/);
  assert.equal(project.run("lunargoo", "water.frag").status, 1);
});

test("the types", () => {
  const use = `/// <reference types="lunargoo/client" />
    import "virtual:lunargoo";
    import { translate } from "lunargoo";
    import plugin from "lunargoo/vite";
    import source from "./water.frag";
    const text: string | null = (await translate(source, { gpus: ["mali"] })).text;
    const swapped: number | undefined = globalThis.lunargoo?.links?.swapped;
    plugin({ imports: { include: ["common"] }, level: "s" })[0].name;
    plugin({ float: "sloppy" });`;
  const tsc = fileURLToPath(new URL("../../node_modules/.bin/tsc", import.meta.url));
  const words = ["--noEmit", "--strict", "--skipLibCheck", "--module", "preserve", "--target", "es2022", "use.ts"];
  const { stdout } = spawnSync(tsc, words, { cwd: new Project({ "use.ts": use }).root, encoding: "utf8" });
  assert.match(stdout, /^use\.ts\(9,\d+\): error .*sloppy.*\n$/);
});
