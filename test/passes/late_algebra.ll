; pass: late_algebra
; `max(v, vec2(t))` becomes `max(v, t)`, and an `or` of disjoint bits a sum. Any other `or` stays.

define <2 x float> @spread(<2 x float> %v, float %t) {
  %lane = insertelement <2 x float> poison, float %t, i32 0
  %both = shufflevector <2 x float> %lane, <2 x float> poison, <2 x i32> zeroinitializer
  %y = call <2 x float> @gla.max.vec2.vec2.vec2(<2 x float> %v, <2 x float> %both)
  ret <2 x float> %y
}

define i32 @disjoint(i32 %i) {
  %row = shl i32 %i, 2
  %index = or disjoint i32 %row, 1
  ret i32 %index
}

define i32 @overlapping(i32 %i) {
  %odd = or i32 %i, 1
  ret i32 %odd
}
