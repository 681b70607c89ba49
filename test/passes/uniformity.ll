; pass: uniformity::mark
; A sampler that is picked at run time makes its load and its look-up convergent. One picked by a constant does not.
; Only LLVM reads the marks, so the pass never reports a change.

@maps = uniform sampler2D[4]

define <4 x float> @dynamic(i32 %i, <2 x float> %uv) {
  %map = call %sampler2D @gla.load.sampler2D(ptr @maps, i32 %i)
  %texel = call <4 x float> @gla.textureLod.vec4.sampler2D.vec2.float(%sampler2D %map, <2 x float> %uv, float 0.0)
  ret <4 x float> %texel
}

define <4 x float> @constant(<2 x float> %uv) {
  %map = call %sampler2D @gla.load.sampler2D(ptr @maps, i32 2)
  %texel = call <4 x float> @gla.textureLod.vec4.sampler2D.vec2.float(%sampler2D %map, <2 x float> %uv, float 0.0)
  ret <4 x float> %texel
}
