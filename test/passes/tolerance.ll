; pass: tolerance
; A product of colours within their ranges runs at mediump. What reaches `floor` stays.
; version: 300 es
; gpu: adreno
; tolerance: 0.004
; range: 0..1

@a = in vec4 highp
@b = in vec4 highp
@c = in vec4 highp
@colour = out vec4 highp
@level = out vec4 highp

define void @main() {
  %a = call <4 x float> @gla.load.vec4(ptr @a)
  %b = call <4 x float> @gla.load.vec4(ptr @b)
  %c = call <4 x float> @gla.load.vec4(ptr @c)
  %product = fmul <4 x float> %a, %b
  %square = fmul <4 x float> %product, %product
  call void @gla.store.vec4(ptr @colour, <4 x float> %square, i32 0)
  %scaled = fmul <4 x float> %c, %c
  %level = call <4 x float> @gla.floor.vec4.vec4(<4 x float> %scaled)
  call void @gla.store.vec4(ptr @level, <4 x float> %level, i32 0)
  ret void
}
