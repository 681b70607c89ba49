
/**
 * Stores `values` in a DataView, at the offsets of one of `blocks`. Members that `values` lacks are left as they are.
 * A struct is an object, and an array of structs an array of those. Anything else is a number, or a flat list of them
 * with no padding, in which matrices go by columns.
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
      if (member.members) write(view, member, list[index], at);
      else view["set" + member.type](at, list[index], true);
    }
  }
}
