; pass: algebra::run_last
; A power of two moves into the terms of a sum, which leaves one multiply-add.

define float @f(float %x) {
  %centred = fadd float %x, -0.5
  %y = fmul float %centred, 2.0
  ret float %y
}
