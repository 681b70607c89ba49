; pass: opaque_integers::reveal
; A shift or an unsigned division becomes LLVM's own only if its right side is known to be in range.

define i32 @in_range(i32 %x) {
  %shifted = call i32 @gla.shiftLeft.uint.uint.uint(i32 %x, i32 3)
  %y = call i32 @gla.divide.uint.uint.uint(i32 %shifted, i32 7)
  ret i32 %y
}

define i32 @out_of_range(i32 %x, i32 %count) {
  %far = call i32 @gla.shiftLeft.uint.uint.uint(i32 %x, i32 32)
  %unknown = call i32 @gla.shiftLeft.uint.uint.uint(i32 %far, i32 %count)
  %y = call i32 @gla.divide.uint.uint.uint(i32 %unknown, i32 0)
  ret i32 %y
}

define i32 @signed(i32 %x) {
  %y = call i32 @gla.divide.int.int.int(i32 %x, i32 7)
  ret i32 %y
}
