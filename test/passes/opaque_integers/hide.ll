; pass: opaque_integers::hide
; For a target with no shifts or masks, integer arithmetic becomes calls, of which LLVM cannot make any.
; target: 100

define i1 @f(i32 %i) {
  %scaled = mul i32 %i, 4
  %is_low = icmp slt i32 %scaled, 10
  ret i1 %is_low
}
