; pass: unroll::choose
; A short loop loses its markers, gets a counter that LLVM can read, and is marked to be unrolled in full.

define float @f() {
entry:
  br label %loop
loop:
  %x = phi float [ 1.0, %entry ], [ %double, %body ]
  %marker = call i32 @gla.loop.int()
  %goes_on = fcmp olt float %x, 8.0
  br i1 %goes_on, label %body, label %after
body:
  call void @gla.body()
  %double = fmul float %x, 2.0
  br label %loop
after:
  ret float %x
}
