; pass: inline
; A function that is called once is inlined, and goes.

@colour = out float

define float @square(float %x) {
  %y = fmul float %x, %x
  ret float %y
}

define void @main() {
  %y = call float @square(float 3.0)
  call void @gla.store.float(ptr @colour, float %y, i32 0)
  ret void
}
