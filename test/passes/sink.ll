; pass: sink
; Costly work that only one side of a select needs moves into a branch. The derivative behind it stays outside.

define <4 x float> @f(i1 %c, <4 x float> %x) {
entry:
  %slope = call <4 x float> @gla.dFdx.vec4.vec4(<4 x float> %x)
  %sine = call <4 x float> @gla.sin.vec4.vec4(<4 x float> %slope)
  %power = call <4 x float> @gla.pow.vec4.vec4.vec4(<4 x float> %sine, <4 x float> %sine)
  %y = select i1 %c, <4 x float> %power, <4 x float> %x
  ret <4 x float> %y
}
