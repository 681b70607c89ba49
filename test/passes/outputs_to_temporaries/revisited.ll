; pass: outputs_to_temporaries
; An output that is written, read and written again is stored once.

@colour = out float

define void @main() {
  call void @gla.store.float(ptr @colour, float 0.5, i32 0)
  %old = call float @gla.load.float(ptr @colour)
  %new = call float @gla.sqrt.float.float(float %old)
  call void @gla.store.float(ptr @colour, float %new, i32 0)
  ret void
}
