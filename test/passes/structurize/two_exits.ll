; pass: structurize
; A loop with two exits gets a `break`, and a flag with which that skips the work of the other exit.

@table = uniform float[8]
@found = out int

define void @main() {
entry:
  br label %loop
loop:
  %i$ = phi i32 [ 0, %entry ], [ %next, %continue ]
  %goes_on = icmp slt i32 %i$, 8
  br i1 %goes_on, label %body, label %after
body:
  %x = call float @gla.load.float(ptr @table, i32 %i$)
  %is_it = fcmp ogt float %x, 0.5
  br i1 %is_it, label %after, label %continue
continue:
  %next = add i32 %i$, 1
  br label %loop
after:
  %place$ = phi i32 [ -1, %loop ], [ %i$, %body ]
  call void @gla.store.int(ptr @found, i32 %place$, i32 0)
  ret void
}
