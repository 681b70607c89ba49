; pass: licm
; The sine is the same on every trip, and moves before the loop.

define float @f(float %x, float %limit) {
entry:
  br label %loop
loop:
  %sum = phi float [ 0.0, %entry ], [ %next, %loop ]
  %sine = call float @gla.sin.float.float(float %x)
  %next = fadd float %sum, %sine
  %goes_on = fcmp olt float %next, %limit
  br i1 %goes_on, label %loop, label %after
after:
  ret float %next
}
