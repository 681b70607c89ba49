// Where the recorder sends programs.

import { isStrings, MOST_RECORDS, saveRecord } from "./records.js";

/** @typedef {import("node:http").IncomingMessage} Request */

const MOST_BYTES = 2 << 20;

/** Records are saved one at a time, since a save may add to an earlier one. */
let lastSave = Promise.resolve(true);

/**
 * @param {string} folder
 * @returns {(request: Request, response: import("node:http").ServerResponse) => Promise<void>}
 */
export function recordEndpoint(folder) {
  return async (request, response) => {
    const [status, reason] = await take(request, folder).catch((error) => [500, String(error.message)]);
    response.writeHead(Number(status), { "Content-Type": "text/plain", "X-Content-Type-Options": "nosniff" });
    response.end(reason);
  };
}

/**
 * @param {Request} request
 * @param {string} folder
 * @returns {Promise<[number, string]>}
 */
async function take(request, folder) {
  if (request.method !== "POST") return [405, "records are posted"];
  if (!isSameOrigin(request)) return [403, "only this server's own pages may record"];
  if (request.headers["content-type"] !== "application/json") return [415, "a record is JSON"];
  const chunks = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MOST_BYTES) break;
    chunks.push(chunk);
  }
  if (size > MOST_BYTES) {
    // The rest is dropped as it comes, so that the sender gets to read the answer.
    request.resume();
    return [413, `a program may have ${MOST_BYTES} bytes`];
  }
  const { vertex, fragment, active } = parse(Buffer.concat(chunks).toString());
  if (typeof vertex !== "string" || typeof fragment !== "string" || !isStrings(active))
    return [400, "it is no program"];
  const save = () => saveRecord(folder, { vertex, fragment, active });
  lastSave = lastSave.then(save, save);
  return (await lastSave) ? [200, ""] : [507, `there are ${MOST_RECORDS} records`];
}

/** @param {Request} request */
function isSameOrigin({ headers }) {
  const host = headers.host ?? headers[":authority"];
  // Either scheme will do, since a proxy may stand in front. A browser tells them apart in the second header.
  const isOwn = headers.origin === `http://${host}` || headers.origin === `https://${host}`;
  return isOwn && (headers["sec-fetch-site"] ?? "same-origin") === "same-origin";
}

/**
 * @param {string} text
 * @returns {Record<string, unknown>}
 */
function parse(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}
