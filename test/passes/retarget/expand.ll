; pass: retarget
; GLSL ES 1.00 has no `trunc`, and calls `texture` by its old name.
; target: 100

define <4 x float> @f(%sampler2D %map, <2 x float> %uv) {
  %cell = call <2 x float> @gla.trunc.vec2.vec2(<2 x float> %uv)
  %texel = call <4 x float> @gla.texture.vec4.sampler2D.vec2(%sampler2D %map, <2 x float> %cell)
  ret <4 x float> %texel
}
