; pass: shrink_vectors
; Only the lanes that are used are computed. `normalize` needs all of its operand for any of them.

define <2 x float> @per_lane(<4 x float> %a, <4 x float> %b) {
  %product = fmul <4 x float> %a, %b
  %xz = shufflevector <4 x float> %product, <4 x float> poison, <2 x i32> <i32 0, i32 2>
  ret <2 x float> %xz
}

define float @across_lanes(<4 x float> %a, <4 x float> %b) {
  %product = fmul <4 x float> %a, %b
  %unit = call <4 x float> @gla.normalize.vec4.vec4(<4 x float> %product)
  %x = extractelement <4 x float> %unit, i32 0
  ret float %x
}
