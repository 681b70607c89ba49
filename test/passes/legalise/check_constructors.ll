; pass: legalise::check_constructors
; The offsets of `textureGatherOffsets` can only be written as an array constructor.
; avoid: array-constructors

@map = uniform sampler2D

define void @main() {
  %map = call %sampler2D @gla.load.sampler2D(ptr @map)
  %texels = call <4 x float> @"gla.textureGatherOffsets.vec4.sampler2D.vec2.ivec2[4]"(
      %sampler2D %map, <2 x float> zeroinitializer, [4 x <2 x i32>] zeroinitializer)
  ret void
}
