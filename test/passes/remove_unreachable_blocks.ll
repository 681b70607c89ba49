; pass: remove_unreachable_blocks
; A block that nothing leads to goes, with its way into a phi.

define float @f(float %x) {
entry:
  br label %join
dead:
  br label %join
join:
  %y = phi float [ %x, %entry ], [ 1.0, %dead ]
  ret float %y
}
