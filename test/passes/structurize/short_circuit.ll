; pass: structurize
; Two branches that share their `else` become one test, which reads the table only if the index is in range.

@i = uniform int
@table = uniform bool[8]
@colour = out float

define void @main() {
entry:
  %i = call i32 @gla.load.int(ptr @i)
  %is_inside = icmp slt i32 %i, 8
  br i1 %is_inside, label %second, label %else
second:
  %is_set = call i1 @gla.load.bool(ptr @table, i32 %i)
  br i1 %is_set, label %then, label %else
then:
  call void @gla.store.float(ptr @colour, float 1.0, i32 0)
  ret void
else:
  call void @gla.store.float(ptr @colour, float 0.0, i32 0)
  ret void
}
