; pass: simplify_cfg::run_guarded
; A chain of `if`s stays one. Alone, `simplifycfg` would make a `switch` of it.

define void @f(i32 %mode) {
entry:
  %is_one = icmp eq i32 %mode, 1
  br i1 %is_one, label %one, label %else
one:
  call void @gla.memoryBarrierImage()
  br label %end
else:
  %is_two = icmp eq i32 %mode, 2
  br i1 %is_two, label %two, label %end
two:
  call void @gla.memoryBarrierBuffer()
  br label %end
end:
  ret void
}
