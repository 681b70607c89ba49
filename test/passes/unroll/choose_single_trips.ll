; pass: unroll::choose_single_trips
; A loop of one trip is marked to be unrolled.

define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %goes_on = icmp slt i32 %i, 1
  br i1 %goes_on, label %body, label %after
body:
  call void @gla.memoryBarrier()
  %next = add i32 %i, 1
  br label %loop
after:
  ret void
}
