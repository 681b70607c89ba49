; pass: reassociate
; Two constant factors become one, but not where `floor` would show the last bit.

define float @smooth(float %x) {
  %a = fmul float %x, 3.0
  %b = fmul float %a, 5.0
  ret float %b
}

define float @stepped(float %x) {
  %a = fmul float %x, 3.0
  %b = fmul float %a, 5.0
  %step = call float @gla.floor.float.float(float %b)
  ret float %step
}
