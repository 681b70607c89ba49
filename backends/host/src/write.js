/**
 * @typedef {object} Member
 * @property {string} name
 * @property {number} offset
 * @property {string} [type] As DataView names it. A struct has `members` instead.
 * @property {Member[]} [members]
 * @property {{ length: number | null, stride: number }[]} [array]
 * @property {number} [columns]
 * @property {number} [rows]
 * @property {number} [columnStride]
 * @property {number} [rowStride]
 */

/**
 * Stores `values` in a DataView, at the offsets of one of `blocks`. Members that `values` lacks are left as they are.
 * A struct is an object, and an array of structs an array of those. Anything else is a number, or a flat list of them
 * with no padding, in which matrices go by columns.
 *
 * @param {DataView} view
 * @param {{ members: Member[] }} block
 * @param {Record<string, any>} values
 */
export function write(view, block, values, start = 0) {
  for (const member of block.members) {
    if (!Object.prototype.hasOwnProperty.call(values, member.name)) continue;
    const value = values[member.name];
    const list = typeof value === "object" && "length" in value && !(member.members && !member.array) ? value : [value];
    const { array = [], columns = 1, rows = 1, columnStride = 0, rowStride = 0 } = member;
    const count = array.reduce((count, { length }) => count * (length ?? Infinity), columns * rows);
    if (list.length > count) throw new RangeError(`too many values for ${member.name}`);
    for (let index = 0; index < list.length; index++) {
      let at = start + member.offset + (index % rows) * rowStride + (Math.floor(index / rows) % columns) * columnStride;
      let element = Math.floor(index / (columns * rows));
      for (const { length, stride } of [...array].reverse()) {
        at += (element % (length ?? Infinity)) * stride;
        element = Math.floor(element / (length ?? Infinity));
      }
      if (member.members) write(view, { members: member.members }, list[index], at);
      else view[/** @type {"setFloat32"} */ (`set${member.type}`)](at, list[index], true);
    }
  }
}
