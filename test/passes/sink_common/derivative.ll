; pass: sink_common
; A derivative stays in its side. After the join it would subtract one neighbour's `%a` from another's `%b`.

define float @f(i1 %c, float %a, float %b) {
entry:
  br i1 %c, label %then, label %else
then:
  %of_a = call float @gla.dFdx.float.float(float %a)
  br label %join
else:
  %of_b = call float @gla.dFdx.float.float(float %b)
  br label %join
join:
  %y = phi float [ %of_a, %then ], [ %of_b, %else ]
  ret float %y
}
