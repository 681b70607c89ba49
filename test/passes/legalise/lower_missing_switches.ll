; pass: legalise::lower_missing_switches
; For a target with no `switch`, each destination gets one test.
; target: 100

define float @f(i32 %mode) {
entry:
  switch i32 %mode, label %other [
    i32 0, label %low
    i32 1, label %low
    i32 5, label %high
  ]
low:
  ret float 0.25
high:
  ret float 0.75
other:
  ret float 0.0
}
