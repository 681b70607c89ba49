; pass: cse_convergent
; A derivative in a loop is not reused after it: on the last trip some neighbours had already left.

define float @f(float %x, float %limit) {
entry:
  br label %loop
loop:
  %sum = phi float [ 0.0, %entry ], [ %next, %loop ]
  %inside = call float @gla.dFdx.float.float(float %x)
  %next = fadd float %sum, %inside
  %goes_on = fcmp olt float %next, %limit
  br i1 %goes_on, label %loop, label %after
after:
  %outside = call float @gla.dFdx.float.float(float %x)
  ret float %outside
}
