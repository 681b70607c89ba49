; pass: algebra
; In fast mode a division by a constant becomes a product. Exact arithmetic stays, even then.
; float: fast

define float @plain(float %x) {
  %y = fdiv float %x, 10.0
  ret float %y
}

define float @exact(float %x) {
  %y = call float @gla.exact.divide.float.float.float(float %x, float 10.0)
  ret float %y
}
