; pass: mem2reg
; A slot that one side of a branch writes becomes a phi.

define float @f(i1 %c, float %x) {
entry:
  %y$ = alloca float
  store float 0.0, ptr %y$
  br i1 %c, label %then, label %join
then:
  store float %x, ptr %y$
  br label %join
join:
  %result = load float, ptr %y$
  ret float %result
}
