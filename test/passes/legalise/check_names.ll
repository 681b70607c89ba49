; pass: legalise::check_names
; The output declares the uniform `step` first, after which the built-in function cannot be called.

@step = uniform float

define float @f(float %x) {
  %y = call float @gla.step.float.float.float(float 0.5, float %x)
  ret float %y
}
