; pass: store_forwarding
; A load takes the value that was just stored, but not past a barrier, at which others may have written.
; stage: comp

@total = shared float

define float @at_once(float %x) {
  call void @gla.store.float(ptr @total, float %x, i32 0)
  %y = call float @gla.load.float(ptr @total)
  ret float %y
}

define float @past_barrier(float %x) {
  call void @gla.store.float(ptr @total, float %x, i32 0)
  call void @gla.barrier()
  %y = call float @gla.load.float(ptr @total)
  ret float %y
}
