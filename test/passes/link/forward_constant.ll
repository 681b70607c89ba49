; pass: link::forward
; A constant that the vertex shader always writes takes the place of the input.

; stage: vert
@corner = in vec4
@fog = out float
@gl_Position = out vec4

define void @main() {
  %corner = call <4 x float> @gla.load.vec4(ptr @corner)
  call void @gla.store.vec4(ptr @gl_Position, <4 x float> %corner, i32 0)
  call void @gla.store.float(ptr @fog, float 0.5, i32 0)
  ret void
}

; stage: frag
@fog = in float
@colour = out float

define void @main() {
  %fog = call float @gla.load.float(ptr @fog)
  call void @gla.store.float(ptr @colour, float %fog, i32 0)
  ret void
}
