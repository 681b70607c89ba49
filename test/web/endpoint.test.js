// The development server takes records only from its own pages.

import assert from "node:assert/strict";
import { request } from "node:http";
import { test } from "node:test";
import { Project } from "./support.js";

const program = (...active) => JSON.stringify({ vertex: "a", fragment: "b", active, name: "../../escaped.json" });

/** Gives the status. */
function post(url, headers, body = program(), method = "POST") {
  const all = Object.entries({ origin: new URL(url).origin, "content-type": "application/json", ...headers });
  const options = { method, agent: false, headers: Object.fromEntries(all.filter(([, value]) => value)) };
  return new Promise((resolve, reject) => {
    const answered = (response) => resolve(response.resume().statusCode);
    request(`${url}__lunargoo/record`, options, answered).on("error", reject).end(body);
  });
}

test("the endpoint", async (t) => {
  const project = Project.vite("");
  const url = await project.serve(t);
  const huge = JSON.stringify({ vertex: " ".repeat(2 << 20), fragment: "" });
  for (const [status, ...rest] of [
    [403, { origin: "http://127.0.0.1:1" }],
    [403, { origin: "null" }],
    [403, { origin: "" }],
    [403, { "sec-fetch-site": "same-site" }],
    [403, { host: "other.invalid", origin: "http://other.invalid" }],
    [405, {}, program(), "PUT"],
    [415, { "content-type": "text/plain" }],
    [413, {}, huge],
    [413, { "transfer-encoding": "chunked" }, huge],
    [400, {}, "{"],
    [400, {}, "null"],
    [400, {}, '{"vertex": ["a"], "fragment": "b", "active": []}'],
    [400, {}, program(1)],
  ]) {
    assert.equal(await post(url, ...rest), status, JSON.stringify(rest).slice(0, 100));
  }
  assert.deepEqual(project.list("lunargoo-records"), []);

  assert.deepEqual(await Promise.all([post(url, {}, program("z")), post(url, {}, program("y"))]), [200, 200]);
  const [name, ...others] = project.list("lunargoo-records");
  assert.match(name, /^[\da-f]{32}\.json$/);
  assert.deepEqual(others, []);
  assert.deepEqual(JSON.parse(project.read(`lunargoo-records/${name}`)), {
    version: 1,
    active: ["y", "z"],
    vertex: ["a"],
    fragment: ["b"],
  });

  project.write(`lunargoo-records/${name}`, '{"version": 2}');
  assert.equal(await post(url), 500);
  assert.equal(project.read(`lunargoo-records/${name}`), '{"version": 2}');
});

test("with `record: false` there is no endpoint and no recorder", async (t) => {
  const url = await Project.vite("", {}, { record: false }).serve(t);
  assert.equal(await post(url), 404);
  assert.doesNotMatch(await (await fetch(url)).text(), /lunargoo/);
});
