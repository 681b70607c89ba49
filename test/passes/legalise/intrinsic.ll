; pass: legalise
; The intrinsics that instcombine makes become shifts and built-in functions again.

declare i32 @llvm.fshl.i32(i32, i32, i32)
declare i32 @llvm.umin.i32(i32, i32)

define i32 @f(i32 %x) {
  %rotated = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 5)
  %y = call i32 @llvm.umin.i32(i32 %rotated, i32 100)
  ret i32 %y
}
