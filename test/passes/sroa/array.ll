; pass: sroa
; An array becomes plain values once all its indices are constant, and not before.

define float @constant(float %a, float %b) {
  %pair = local float[2]
  call void @gla.store.float(ptr %pair, float %a, i32 0, i32 0)
  call void @gla.store.float(ptr %pair, float %b, i32 0, i32 1)
  %y = call float @gla.load.float(ptr %pair, i32 1)
  ret float %y
}

define float @dynamic(float %a, float %b, i32 %i) {
  %pair = local float[2]
  call void @gla.store.float(ptr %pair, float %a, i32 0, i32 0)
  call void @gla.store.float(ptr %pair, float %b, i32 0, i32 %i)
  %y = call float @gla.load.float(ptr %pair, i32 0)
  ret float %y
}
