; pass: structurize
; Two phis that take each other's value need a third variable.

@count = uniform int
@colour = out float

define void @main() {
entry:
  %count = call i32 @gla.load.int(ptr @count)
  br label %loop
loop:
  %i$ = phi i32 [ 0, %entry ], [ %next, %body ]
  %a$ = phi float [ 1.0, %entry ], [ %b$, %body ]
  %b$ = phi float [ 2.0, %entry ], [ %a$, %body ]
  %goes_on = icmp slt i32 %i$, %count
  br i1 %goes_on, label %body, label %after
body:
  %next = add i32 %i$, 1
  br label %loop
after:
  call void @gla.store.float(ptr @colour, float %a$, i32 0)
  ret void
}
