; pass: if_conversion
; A small `if` becomes a select. The branch is left on a constant, for `simplifycfg`.

define float @f(i1 %c, float %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %half = fmul float %x, 0.5
  br label %join
join:
  %y = phi float [ %half, %then ], [ %x, %entry ]
  ret float %y
}
