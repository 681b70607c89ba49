; pass: cse_calls::share
; Two equal calls of a function that only computes become one, before inlining copies its branches.

@colour = out float

define float @ramp(float %x) {
entry:
  %is_low = fcmp olt float %x, 0.5
  br i1 %is_low, label %low, label %high
low:
  ret float 0.0
high:
  ret float %x
}

define void @main() {
  %a = call float @ramp(float 0.75)
  %b = call float @ramp(float 0.75)
  %sum = fadd float %a, %b
  call void @gla.store.float(ptr @colour, float %sum, i32 0)
  ret void
}
