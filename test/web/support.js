// What the tests share. scripts/test-web has installed the package in APP.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const APP = process.env.LUNARGOO_TEST_APP;
if (!APP) throw new Error("run this with scripts/test-web");

/** Imports a file of an installed package. */
export const installed = (path) => import(pathToFileURL(join(APP, "node_modules", path)));

/** The text of a file in `pages`. */
export const pageScript = (name) => readFileSync(new URL(`pages/${name}`, import.meta.url), "utf8");

/** Chromium, for as long as the test `t` runs. */
export async function launch(t) {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];
  const browser = await chromium.launch({ executablePath: paths.find(existsSync), args });
  t.after(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  context.setDefaultTimeout(60_000);
  return context;
}

/** A new folder in APP. */
export class Project {
  root = mkdtempSync(join(APP, "project-"));

  constructor(files) {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  /** A Vite application whose page runs `main`. */
  static vite(main, files = {}, options = {}, config = {}) {
    const settings = JSON.stringify({ cacheDir: ".cache", ...config });
    return new Project({
      "index.html": '<!doctype html><head></head><script type="module" src="/main.js"></script>',
      "main.js": main,
      "vite.config.js": `import lunargoo from "lunargoo/vite";
        export default { ...${settings}, plugins: [lunargoo(${JSON.stringify(options)})] };`,
      ...files,
    });
  }

  path = (name) => join(this.root, name);
  read = (name) => readFileSync(this.path(name), "utf8");
  list = (name) => (existsSync(this.path(name)) ? readdirSync(this.path(name)).sort() : []);

  write(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  /** Runs a command that a package installed. */
  run(command, ...words) {
    const env = { ...process.env, NO_COLOR: "1" };
    const ended = spawnSync(join(APP, "node_modules/.bin", command), words, { cwd: this.root, env, encoding: "utf8" });
    return { status: ended.status, out: ended.stdout, all: ended.stdout + ended.stderr };
  }

  /** Gives what `vite build` printed. */
  build() {
    const { status, all } = this.run("vite", "build");
    if (status !== 0) throw new Error(all);
    return all;
  }

  /** The built table's path. */
  table = () => `dist/assets/${this.list("dist/assets").find((name) => name.startsWith("lunargoo-"))}`;

  /** Serves the sources, or with `preview` the build, for as long as the test `t` runs. Gives the address. */
  async serve(t, how = "createServer") {
    const vite = await installed("vite/dist/node/index.js");
    const address = { host: "127.0.0.1", port: 0 };
    const server = await vite[how]({ root: this.root, logLevel: "silent", server: address, preview: address });
    await server.listen?.();
    t.after(() => server.close());
    return server.resolvedUrls.local[0];
  }
}

/**
 * Opens a page that sets `globalThis.result`, and gives that. `linked` says for each program whether the browser itself
 * last linked it from lunargoo's output.
 */
export async function visit(browser, url) {
  const page = await browser.newPage();
  await page.addInitScript(pageScript("spy.js"));
  const failed = new Promise((_, reject) =>
    page.on("pageerror", (error) => error.name === "SyntaxError" || reject(error)),
  );
  await page.goto(url);
  await Promise.race([failed, page.waitForFunction(() => globalThis.result, null, { polling: 50 })]);
  const seen = await page.evaluate(async () => {
    const result = await globalThis.result;
    await globalThis.lunargoo?.saved?.();
    return { result, links: globalThis.lunargoo?.links, linked: [...globalThis.spied.values()] };
  });
  await page.close();
  return seen;
}
