; pass: link::forward
; A constant that is written on one path only stays where it is. On the other path WebGL gives zero.

; stage: vert
@corner = in vec4
@has_fog = uniform bool
@fog = out float
@gl_Position = out vec4

define void @main() {
entry:
  %corner = call <4 x float> @gla.load.vec4(ptr @corner)
  call void @gla.store.vec4(ptr @gl_Position, <4 x float> %corner, i32 0)
  %has_fog = call i1 @gla.load.bool(ptr @has_fog)
  br i1 %has_fog, label %then, label %join
then:
  call void @gla.store.float(ptr @fog, float 0.5, i32 0)
  br label %join
join:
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
