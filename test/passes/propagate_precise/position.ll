; pass: propagate_precise
; A position counts as `invariant`. Another output does not.
; stage: vert

@corner = in vec4
@tint = out vec4
@gl_Position = out vec4

define void @main() {
  %corner = call <4 x float> @gla.load.vec4(ptr @corner)
  %position = fadd <4 x float> %corner, %corner
  call void @gla.store.vec4(ptr @gl_Position, <4 x float> %position, i32 0)
  %tint = fmul <4 x float> %corner, %corner
  call void @gla.store.vec4(ptr @tint, <4 x float> %tint, i32 0)
  ret void
}
