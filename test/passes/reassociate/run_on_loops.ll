; pass: reassociate::run_on_loops
; A divisor that no trip changes is applied once, after the loop.
; float: fast

@weights = uniform float[8]

define float @f(float %scale) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi float [ 0.0, %entry ], [ %more, %body ]
  %goes_on = icmp slt i32 %i, 8
  br i1 %goes_on, label %body, label %after
body:
  %weight = call float @gla.load.float(ptr @weights, i32 %i)
  %term = fdiv float %weight, %scale
  %more = fadd float %sum, %term
  %next = add i32 %i, 1
  br label %loop
after:
  ret float %sum
}
