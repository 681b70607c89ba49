// Splits text into tokens, each with a class for its colour.

/** @typedef {{ kind: string, text: string }} Token */

/** @param {string} list of alternatives, with spaces between them */
const words = (list) => `\\b(?:${list.trim().split(/\s+/).join("|")})\\b`;

const NUMBER = String.raw`(?:\b0[xX][\da-fA-F]+|(?:\b\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\w*`;

/** For each language, the pattern of each kind of token. The first that matches counts. */
const LANGUAGES = {
  glsl: {
    comment: String.raw`//(?:\\\n|[^\n])*|/\*[^]*?(?:\*/|$(?![^]))`,
    path: String.raw`(?=["<])(?<=#[ \t]*include[ \t]*)(?:"[^"\n]*"|<[^>\n]*>)`,
    directive: String.raw`#[ \t]*\w+`,
    string: '"[^"\\n]*"',
    keyword: words(`attribute break buffer case centroid coherent const continue default discard do else flat for highp
      if in inout invariant layout lowp mediump noperspective out patch precise precision readonly restrict return
      sample shared smooth struct subroutine switch uniform varying volatile while writeonly`),
    type: words(String.raw`void bool u?int float double atomic_uint (?:u?int|float)\d+_t (?:[biud]|[iuf]\d+)?vec[234]
      (?:d|f\d+)?mat[234](?:x[234])? [iu]?(?:sampler|image)(?:[123]D|Cube|Buffer|External)\w* sampler(?:Shadow)?
      [iu]?texture(?:[123]D|Cube|Buffer)(?:MS)?(?:Array)?(?!\() [iu]?subpassInput(?:MS)?`),
    builtIn: String.raw`\bgl_\w+`,
    literal: `${NUMBER}|${words("true false")}`,
    call: String.raw`\b[A-Za-z_]\w*(?=\()`,
  },
  llvm: {
    comment: ";[^\\n]*",
    string: '"[^"\\n]*"',
    call: String.raw`@[\w.$]+`,
    name: String.raw`%[\w.$]+`,
    directive: String.raw`[!#][\w.]*|^[\w.]+:`,
    type: words(String.raw`void half float double ptr label metadata i\d+`),
    literal: NUMBER,
    keyword: String.raw`\b[a-z_]{2,}\b`,
  },
  diff: { directive: "^@@.*", added: String.raw`^\+.*`, removed: "^-.*" },
};

/** @typedef {keyof typeof LANGUAGES} Language */

/**
 * The tokens of each line, found as they are asked for.
 *
 * @param {string} text
 * @param {Language} language
 * @returns {Generator<Token[]>}
 */
export function* highlight(text, language) {
  /** @type {Token[]} */
  let line = [];
  for (const { kind, text: whole } of tokens(text, language)) {
    for (const [index, part] of whole.split("\n").entries()) {
      if (index > 0) {
        yield line;
        line = [];
      }
      if (part) line.push({ kind, text: part });
    }
  }
  if (line.length) yield line;
}

/**
 * @param {string} text
 * @param {Language} language
 * @returns {Generator<Token>}
 */
function* tokens(text, language) {
  const kinds = Object.keys(LANGUAGES[language]);
  const groups = Object.values(LANGUAGES[language]).map((pattern) => `(${pattern})`);
  let end = 0;
  for (const match of text.matchAll(new RegExp(groups.join("|"), "gm"))) {
    yield { kind: "", text: text.slice(end, match.index) };
    yield { kind: kinds[match.slice(1).indexOf(match[0])], text: match[0] };
    end = match.index + match[0].length;
  }
  yield { kind: "", text: text.slice(end) };
}
