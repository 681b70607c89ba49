; pass: legalise
; An `i3` is held in the low bits of an `int`, and masked wherever it could carry out of them.

define i32 @f(i32 %x) {
  %narrow = trunc i32 %x to i3
  %sum = add i3 %narrow, 3
  %y = zext i3 %sum to i32
  ret i32 %y
}
