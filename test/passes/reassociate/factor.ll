; pass: reassociate
; In fast mode like terms join.
; float: fast

define float @f(float %x, float %y) {
  %a = fmul float %x, 3.0
  %b = fadd float %a, %y
  %c = fsub float %b, %x
  ret float %c
}
