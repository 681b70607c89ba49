; pass: loop_markers::tidy
; Nothing convergent follows the loop, so its `gla.merge` goes.

define float @f(float %x) {
entry:
  br label %loop
loop:
  %y = phi float [ %x, %entry ], [ %half, %loop ]
  %marker = call i32 @gla.loop.int()
  %half = fmul float %y, 0.5
  %goes_on = fcmp ogt float %half, 1.0
  br i1 %goes_on, label %loop, label %after
after:
  call void @gla.merge.void.int(i32 %marker)
  ret float %half
}
