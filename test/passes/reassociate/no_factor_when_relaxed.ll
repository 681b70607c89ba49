; pass: reassociate
; By default a sum keeps its terms, since they may cancel.

define float @f(float %x, float %y) {
  %a = fmul float %x, 3.0
  %b = fadd float %a, %y
  %c = fsub float %b, %x
  ret float %c
}
