; pass: lower::grant
; A back end that lacks `mix` gets its formula.
; decompose: mix

define float @f(float %a, float %b, float %t) {
  %y = call float @gla.mix.float.float.float.float(float %a, float %b, float %t)
  ret float %y
}
