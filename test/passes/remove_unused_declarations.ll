; pass: remove_unused_declarations
; A function that nothing calls goes, and then the private variable that it used. The interface stays.

@scratch = private float
@unused = uniform float

define void @uncalled() {
  call void @gla.store.float(ptr @scratch, float 1.0, i32 0)
  ret void
}
