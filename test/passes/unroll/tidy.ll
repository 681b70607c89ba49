; pass: unroll::tidy
; The phi that LLVM leaves for a value that outlived a loop goes.

define float @f(float %x) {
entry:
  br label %after
after:
  %x.lcssa = phi float [ %x, %entry ]
  ret float %x.lcssa
}
