; pass: precision_casts
; Holding a mediump value at mediump (1) says nothing. Raising it to highp (2) decides how its users compute.
; version: 300 es

@x = in float mediump

define float @same() {
  %x = call float @gla.load.float(ptr @x)
  %held = call float @gla.at.float(float %x, i32 1)
  %y = fmul float %held, %held
  ret float %y
}

define float @raised() {
  %x = call float @gla.load.float(ptr @x)
  %held = call float @gla.at.float(float %x, i32 2)
  %y = fmul float %held, %held
  ret float %y
}
