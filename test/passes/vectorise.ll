; pass: vectorise
; Like operations on the lanes of a vector become one. Those on unrelated scalars stay, since they would need a move.

define <2 x float> @lanes(<2 x float> %v) {
  %x = extractelement <2 x float> %v, i32 0
  %y = extractelement <2 x float> %v, i32 1
  %first = fmul float %y, 2.0
  %second = fmul float %x, 3.0
  %half = insertelement <2 x float> poison, float %first, i32 0
  %whole = insertelement <2 x float> %half, float %second, i32 1
  ret <2 x float> %whole
}

define <2 x float> @scalars(float %x, float %y) {
  %first = fmul float %y, 2.0
  %second = fmul float %x, 3.0
  %half = insertelement <2 x float> poison, float %first, i32 0
  %whole = insertelement <2 x float> %half, float %second, i32 1
  ret <2 x float> %whole
}
