; pass: demanded_bits
; A mask goes if the field lies within it, and stays if it clears bits of the field.

define i32 @within(i32 %x) {
  %masked = and i32 %x, 255
  %y = call i32 @gla.bitfieldExtract.uint.uint.int.int(i32 %masked, i32 0, i32 4)
  ret i32 %y
}

define i32 @cuts(i32 %x) {
  %masked = and i32 %x, 5
  %y = call i32 @gla.bitfieldExtract.uint.uint.int.int(i32 %masked, i32 0, i32 4)
  ret i32 %y
}
