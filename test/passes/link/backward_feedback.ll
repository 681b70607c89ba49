; pass: link::backward
; With no position, the program may exist only for transform feedback, so an output that nothing reads stays.

; stage: vert
@captured = out float

define void @main() {
  call void @gla.store.float(ptr @captured, float 0.5, i32 0)
  ret void
}

; stage: frag
@colour = out float

define void @main() {
  call void @gla.store.float(ptr @colour, float 1.0, i32 0)
  ret void
}
