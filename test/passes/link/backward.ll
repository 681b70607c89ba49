; pass: link::backward
; A varying that nothing reads goes, and one of which one lane is read becomes a scalar. The position stays.

; stage: vert
@corner = in vec4
@unread = out vec4
@tint = out vec4
@gl_Position = out vec4

define void @main() {
  %corner = call <4 x float> @gla.load.vec4(ptr @corner)
  call void @gla.store.vec4(ptr @unread, <4 x float> %corner, i32 0)
  call void @gla.store.vec4(ptr @tint, <4 x float> %corner, i32 0)
  call void @gla.store.vec4(ptr @gl_Position, <4 x float> %corner, i32 0)
  ret void
}

; stage: frag
@tint = in vec4
@colour = out float

define void @main() {
  %tint = call <4 x float> @gla.load.vec4(ptr @tint)
  %blue = extractelement <4 x float> %tint, i32 2
  call void @gla.store.float(ptr @colour, float %blue, i32 0)
  ret void
}
