; pass: outputs_to_temporaries
; An output that one path leaves unwritten is not stored at the end, where that path would write it too.

@is_lit = uniform bool
@colour = out float

define void @main() {
entry:
  %is_lit = call i1 @gla.load.bool(ptr @is_lit)
  br i1 %is_lit, label %then, label %join
then:
  call void @gla.store.float(ptr @colour, float 0.5, i32 0)
  call void @gla.store.float(ptr @colour, float 1.0, i32 0)
  br label %join
join:
  ret void
}
