; pass: lower::scalarise
; A sum of vectors and a dot product become arithmetic on scalars.

define float @f(<2 x float> %a, <2 x float> %b) {
  %sum = fadd <2 x float> %a, %b
  %y = call float @gla.dot.float.vec2.vec2(<2 x float> %sum, <2 x float> %b)
  ret float %y
}
