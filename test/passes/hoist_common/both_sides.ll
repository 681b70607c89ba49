; pass: hoist_common
; The sine that both sides compute moves before the branch.

define float @f(i1 %c, float %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = call float @gla.sin.float.float(float %x)
  %sum = fadd float %a, 1.0
  ret float %sum
else:
  %b = call float @gla.sin.float.float(float %x)
  ret float %b
}
