; pass: propagate_precise
; The arithmetic behind a `precise` value becomes exact. That which only uses it does not.

define float @f(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  %kept = call float @gla.precise.float(float %sum)
  %y = fmul float %kept, 3.0
  ret float %y
}
