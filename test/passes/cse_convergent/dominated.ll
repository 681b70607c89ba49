; pass: cse_convergent
; A derivative in a branch reuses an equal one from before the branch.

define float @f(i1 %c, float %x) {
entry:
  %first = call float @gla.dFdx.float.float(float %x)
  br i1 %c, label %then, label %else
then:
  %second = call float @gla.dFdx.float.float(float %x)
  ret float %second
else:
  ret float 0.0
}
