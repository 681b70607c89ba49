; pass: unroll::choose
; Unrolled, the sine of the counter would be folded, and `fract` shows its every bit. So the loop is marked to stay.

define float @f() {
entry:
  br label %loop
loop:
  %x = phi float [ 1.0, %entry ], [ %next, %body ]
  %noise = phi float [ 0.0, %entry ], [ %hash, %body ]
  %goes_on = fcmp olt float %x, 4.0
  br i1 %goes_on, label %body, label %after
body:
  %sine = call float @gla.sin.float.float(float %x)
  %large = fmul float %sine, 43758.5
  %hash = call float @gla.fract.float.float(float %large)
  %next = fadd float %x, 1.0
  br label %loop
after:
  ret float %noise
}
