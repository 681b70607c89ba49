; pass: simplify_cfg::run_guarded
; Two nested tests become one. The second test of `%c` stays: alone, `simplifycfg` would jump past the join.

define void @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %outer, label %join
outer:
  br i1 %d, label %inner, label %empty
inner:
  call void @gla.memoryBarrierImage()
  br label %empty
empty:
  br label %join
join:
  br i1 %c, label %again, label %end
again:
  call void @gla.memoryBarrierBuffer()
  br label %end
end:
  ret void
}
