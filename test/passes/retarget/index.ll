; pass: retarget
; WebGL 1 refuses this index in a fragment shader, so it becomes a choice between the elements.
; target: 100

@table = uniform float[3]

define float @f(i32 %i) {
  %y = call float @gla.load.float(ptr @table, i32 %i)
  ret float %y
}
