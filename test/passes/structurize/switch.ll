; pass: structurize
; Cases with one destination share a body, and a case that leads into another falls through.

@mode = uniform int

define void @main() {
entry:
  %mode = call i32 @gla.load.int(ptr @mode)
  switch i32 %mode, label %end [
    i32 0, label %images
    i32 1, label %images
    i32 2, label %buffers
  ]
images:
  call void @gla.memoryBarrierImage()
  br label %buffers
buffers:
  call void @gla.memoryBarrierBuffer()
  br label %end
end:
  ret void
}
