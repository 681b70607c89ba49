; pass: hoist_common
; Equal loads stay in their sides, since one of them follows a store.

@total = private float

define float @f(i1 %c, float %x) {
entry:
  br i1 %c, label %then, label %else
then:
  call void @gla.store.float(ptr @total, float %x, i32 0)
  %a = call float @gla.load.float(ptr @total)
  %sine_a = call float @gla.sin.float.float(float %a)
  ret float %sine_a
else:
  %b = call float @gla.load.float(ptr @total)
  %sine_b = call float @gla.sin.float.float(float %b)
  ret float %sine_b
}
