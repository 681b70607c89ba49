; pass: unroll::restore_counters
; A loop that a flag ends on its second trip is ended by a counter. One whose flag may stay down is left alone.

define float @f(float %start) {
entry:
  br label %loop
loop:
  %is_second = phi i1 [ false, %entry ], [ true, %test ]
  %x = phi float [ %start, %entry ], [ %double, %test ]
  %double = fmul float %x, 2.0
  br i1 %is_second, label %after, label %test
test:
  %is_large = fcmp ogt float %double, 8.0
  br i1 %is_large, label %after, label %loop
after:
  ret float %double
}

define float @g(float %start) {
entry:
  br label %loop
loop:
  %is_done = phi i1 [ false, %entry ], [ %is_large, %test ]
  %x = phi float [ %start, %entry ], [ %double, %test ]
  %double = fmul float %x, 2.0
  br i1 %is_done, label %after, label %test
test:
  %is_large = fcmp ogt float %double, 8.0
  br label %loop
after:
  ret float %double
}
