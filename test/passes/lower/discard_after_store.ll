; pass: lower::hoist_discards
; A `discard` does not pass a store that other invocations can see.

%$Data = block value float
@data = buffer $Data

define void @f(float %x, i1 %is_clear) {
entry:
  call void @gla.store.float(ptr @data, float %x, i32 0, i32 0)
  br i1 %is_clear, label %kill, label %keep
kill:
  call void @gla.discard()
  unreachable
keep:
  ret void
}
