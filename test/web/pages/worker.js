import "virtual:lunargoo";
import { context, draw, link, paint, VERTEX } from "./gl.js";
import imported from "./worker.frag";

const gl = context();
const pixel = draw(gl, link(gl, VERTEX, paint("0.6, 0.2, 0.4, 1.0")));
Promise.resolve(lunargoo.saved?.()).then(() => postMessage({ pixel, imported, links: lunargoo.links }));
