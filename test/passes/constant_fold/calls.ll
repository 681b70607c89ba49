; pass: constant_fold
; A chain of calls and instructions folds in one run. A sine that feeds a hash is left to the device.

define float @chain() {
  %root = call float @gla.sqrt.float.float(float 16.0)
  %sum = fadd float %root, 1.5
  %y = call float @gla.floor.float.float(float %sum)
  ret float %y
}

define float @hash() {
  %sine = call float @gla.sin.float.float(float 12.0)
  %large = fmul float %sine, 43758.5
  %y = call float @gla.fract.float.float(float %large)
  ret float %y
}
