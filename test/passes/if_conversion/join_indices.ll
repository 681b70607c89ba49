; pass: if_conversion::join_indices
; For WebGL 1, an index that a branch makes from a loop's counter becomes one expression.
; target: 100

@table = uniform float[4]

define float @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %last = phi float [ 0.0, %entry ], [ %x, %join ]
  %goes_on = icmp slt i32 %i, 4
  br i1 %goes_on, label %body, label %after
body:
  %is_late = icmp sgt i32 %i, 1
  br i1 %is_late, label %then, label %join
then:
  %back = call i32 @gla.subtract.int.int.int(i32 %i, i32 2)
  br label %join
join:
  %index = phi i32 [ %back, %then ], [ %i, %body ]
  %x = call float @gla.load.float(ptr @table, i32 %index)
  %next = add i32 %i, 1
  br label %loop
after:
  ret float %last
}
