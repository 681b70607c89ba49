; pass: algebra
; `pow(abs(x), 2.0)` becomes a product, but not where `floor` would show its last bit.

define float @smooth(float %x) {
  %size = call float @gla.abs.float.float(float %x)
  %y = call float @gla.pow.float.float.float(float %size, float 2.0)
  ret float %y
}

define float @stepped(float %x) {
  %size = call float @gla.abs.float.float(float %x)
  %y = call float @gla.pow.float.float.float(float %size, float 2.0)
  %step = call float @gla.floor.float.float(float %y)
  ret float %step
}
