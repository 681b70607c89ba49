; pass: inline::describe_effects
; LLVM is told which functions touch no memory. One that takes a derivative stays convergent.

@total = private float

define float @computes(float %x) {
  %y = fmul float %x, %x
  ret float %y
}

define float @differentiates(float %x) {
  %y = call float @gla.dFdx.float.float(float %x)
  ret float %y
}

define void @writes(float %x) {
  call void @gla.store.float(ptr @total, float %x, i32 0)
  ret void
}

define void @main() {
  %a = call float @computes(float 1.0)
  %b = call float @differentiates(float %a)
  call void @writes(float %b)
  ret void
}
