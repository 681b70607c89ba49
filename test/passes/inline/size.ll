; pass: inline
; When optimising for size, a function that is longer than a call stays if it is called twice.
; level: size

@colour = out float

define float @curve(float %x) {
  %a = fmul float %x, -2.0
  %b = fadd float %a, 3.0
  %c = fmul float %b, %x
  %d = fmul float %c, %x
  ret float %d
}

define void @main() {
  %once = call float @curve(float 0.25)
  %twice = call float @curve(float %once)
  call void @gla.store.float(ptr @colour, float %twice, i32 0)
  ret void
}
