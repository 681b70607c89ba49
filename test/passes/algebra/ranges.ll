; pass: algebra
; A `max` goes if the range of its operand decides it. `max(x * x, 0.0)` stays, since it gets rid of a NaN.

define float @decided(i32 %n) {
  %x = call float @gla.convert.float.uint(i32 %n)
  %y = call float @gla.max.float.float.float(float %x, float 0.0)
  ret float %y
}

define float @guards_against_nan(float %x) {
  %square = fmul float %x, %x
  %y = call float @gla.max.float.float.float(float %square, float 0.0)
  ret float %y
}
