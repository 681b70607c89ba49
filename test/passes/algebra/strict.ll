; pass: algebra
; In strict mode only those rules run that keep every bit. `x + 0.0` would lose the sign of a zero.
; float: strict

define float @same_bits(float %x) {
  %once = call float @gla.abs.float.float(float %x)
  %twice = call float @gla.abs.float.float(float %once)
  ret float %twice
}

define float @other_zero(float %x) {
  %y = fadd float %x, 0.0
  ret float %y
}
