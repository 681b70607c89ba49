; pass: lower::hoist_discards
; The test of a `discard` moves up past arithmetic, but not past a derivative, which needs its neighbours.

define float @f(float %x, float %alpha) {
entry:
  %slope = call float @gla.dFdx.float.float(float %x)
  %light = call float @gla.sin.float.float(float %slope)
  %is_clear = fcmp olt float %alpha, 0.5
  br i1 %is_clear, label %kill, label %keep
kill:
  call void @gla.discard()
  unreachable
keep:
  ret float %light
}
