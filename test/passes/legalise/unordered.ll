; pass: legalise
; GLSL has no unordered comparison, so one becomes the negation of its opposite, which is as true for a NaN.

define i1 @f(float %a, float %b) {
  %y = fcmp ult float %a, %b
  ret i1 %y
}
