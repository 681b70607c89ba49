; pass: legalise
; A loop with two ways in gets one header.

define void @f(i1 %starts_late, i1 %goes_on) {
entry:
  br i1 %starts_late, label %second, label %first
first:
  call void @gla.memoryBarrier()
  br label %second
second:
  br i1 %goes_on, label %first, label %after
after:
  ret void
}
