; pass: licm
; A texture is not read before a loop that may make no trip.

define <4 x float> @f(%sampler2D %map, <2 x float> %uv, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %more, %body ]
  %goes_on = icmp slt i32 %i, %count
  br i1 %goes_on, label %body, label %after
body:
  %texel = call <4 x float> @gla.texture.vec4.sampler2D.vec2(%sampler2D %map, <2 x float> %uv)
  %more = fadd <4 x float> %sum, %texel
  %next = add i32 %i, 1
  br label %loop
after:
  ret <4 x float> %sum
}
