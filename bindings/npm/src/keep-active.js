// An application may count on finding each uniform and attribute that it has always found, and on the locations that
// the attributes get. So those that the optimiser has no need for are named in dead code. A browser counts that as a
// use, as it did the dead code of the source, and a driver drops it.

/**
 * @typedef {import("./replacement.js").Item} Item
 * @typedef {import("./replacement.js").Replacement} Replacement
 */

/**
 * The texts of the vertex and the fragment shader.
 *
 * @param {Replacement[]} stages
 * @param {string[]} active the names that the browser listed for the source
 */
export function keepActive(stages, active) {
  const [inVertex, inFragment] = stages.map(({ reflection }) => {
    const { stage, inputs, uniforms, samplers, uniform_blocks } = reflection;
    return [...(stage === "vert" ? inputs : []), ...uniforms, ...samplers, ...uniform_blocks];
  });
  const lost = new Set(active);
  for (const { name, used } of [...inVertex, ...inFragment]) if (used) lost.delete(name);
  /** @param {Item[]} items */
  const claim = (items) => items.filter(({ name, built_in }) => !built_in && lost.delete(name));
  // The fragment shader goes first, since a device may have no samplers for vertices.
  const fragment = withMentions(stages[1], claim(inFragment));
  return [withMentions(stages[0], claim(inVertex)), fragment];
}

/**
 * @param {Replacement} stage
 * @param {Item[]} items
 */
function withMentions({ text, reflection }, items) {
  if (!items.length) return text;
  const stores = items.map((item) => {
    const isBlock = reflection.uniform_blocks.includes(item);
    const variable = !isBlock ? item : item.instance ? { ...item, name: item.instance } : (item.members?.[0] ?? item);
    return ` gla_active = ${mention(variable, "", reflection.language)};`;
  });
  // Only a `#pragma` could hold these words elsewhere, and there may be a `main` for each setting of the macros.
  return text.replace(/^#.*|(\bvoid main\(\) ?\{)/gm, (all, main) =>
    main ? `${main} { bool gla_active;${stores.join("")} }` : all,
  );
}

/**
 * A bool that reads the first thing in `item`.
 *
 * @param {Item} item
 * @param {string} owner
 * @param {string} language
 * @returns {string}
 */
function mention({ name, type, array = [], members }, owner, language) {
  const path = owner + name + "[0]".repeat(array.length);
  if (members) return mention(members[0], `${path}.`, language);
  if (!type.includes("sampler")) return `${path} == ${path}`;
  if (language !== "100") return `textureSize(${path}, 0).x == 0`;
  return type === "samplerCube" ? `textureCube(${path}, vec3(1.0)).x == 0.0` : `texture2D(${path}, vec2(0.0)).x == 0.0`;
}
