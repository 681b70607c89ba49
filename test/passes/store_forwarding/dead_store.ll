; pass: store_forwarding
; A store that is overwritten goes, unless a load between the two may have seen it.

@table = private float[4]

define void @overwritten(float %a, float %b) {
  call void @gla.store.float(ptr @table, float %a, i32 0, i32 1)
  call void @gla.store.float(ptr @table, float %b, i32 0, i32 1)
  ret void
}

define float @perhaps_read(float %a, float %b, i32 %i) {
  call void @gla.store.float(ptr @table, float %a, i32 0, i32 1)
  %y = call float @gla.load.float(ptr @table, i32 %i)
  call void @gla.store.float(ptr @table, float %b, i32 0, i32 1)
  ret float %y
}
