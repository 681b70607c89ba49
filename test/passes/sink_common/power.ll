; pass: sink_common
; Both sides end with a `pow` that differs in one operand, so one `pow` follows the join.

define float @f(i1 %c, float %a, float %b, float %k) {
entry:
  br i1 %c, label %then, label %else
then:
  %of_a = call float @gla.pow.float.float.float(float %a, float %k)
  br label %join
else:
  %of_b = call float @gla.pow.float.float.float(float %b, float %k)
  br label %join
join:
  %y = phi float [ %of_a, %then ], [ %of_b, %else ]
  ret float %y
}
