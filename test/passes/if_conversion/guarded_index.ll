; pass: if_conversion
; The branch stays, since it is all that keeps the index in range.

@table = uniform float[4]

define float @f(i32 %i) {
entry:
  %is_inside = icmp ult i32 %i, 4
  br i1 %is_inside, label %then, label %join
then:
  %entry_i = call float @gla.load.float(ptr @table, i32 %i)
  br label %join
join:
  %y = phi float [ %entry_i, %then ], [ 0.0, %entry ]
  ret float %y
}
