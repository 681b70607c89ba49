; pass: lower::grant
; Nothing can stand in for a derivative.
; decompose: dFdx

define float @f(float %x) {
  %y = call float @gla.dFdx.float.float(float %x)
  ret float %y
}
