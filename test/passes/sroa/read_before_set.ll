; pass: sroa
; A variable that only ever gets one constant is still zero before that.

@level = private float
@colour = out float

define void @main() {
  %before = call float @gla.load.float(ptr @level)
  call void @gla.store.float(ptr @level, float 2.0, i32 0)
  %after = call float @gla.load.float(ptr @level)
  %difference = fsub float %after, %before
  call void @gla.store.float(ptr @colour, float %difference, i32 0)
  ret void
}
