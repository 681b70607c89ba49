; pass: retarget
; An operation that the target lacks, and that has no expansion, is refused.
; target: 300es

@colour = out float

define void @main() {
  %slope = call float @gla.dFdxFine.float.float(float 1.0)
  call void @gla.store.float(ptr @colour, float %slope, i32 0)
  ret void
}
