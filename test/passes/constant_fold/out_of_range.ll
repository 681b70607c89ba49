; pass: constant_fold
; A constant index out of range would not compile. A store is dropped, and a load takes the nearest element.

@table = private float[4]

define float @f(float %x) {
  call void @gla.store.float(ptr @table, float %x, i32 0, i32 4)
  %y = call float @gla.load.float(ptr @table, i32 7)
  ret float %y
}
