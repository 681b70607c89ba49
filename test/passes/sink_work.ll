; pass: sink_work
; What only a large side needs moves into it, and what only the code after a loop needs leaves the loop. A small side,
; which a driver may flatten, takes nothing. A derivative stays where it is.

@total = shared float

define float @large(i1 %c, float %x) {
entry:
  %slope = call float @gla.dFdx.float.float(float %x)
  %sine = call float @gla.sin.float.float(float %slope)
  %both = fadd float %x, 1.0
  br i1 %c, label %then, label %join
then:
  %product = fmul float %sine, %both
  call void @gla.store.float(ptr @total, float %product, i32 0)
  br label %join
join:
  ret float %both
}

define float @small(i1 %c, float %x) {
entry:
  %sine = call float @gla.sin.float.float(float %x)
  br i1 %c, label %then, label %join
then:
  %product = fmul float %sine, %x
  br label %join
join:
  %y = phi float [ %product, %then ], [ %x, %entry ]
  ret float %y
}

define float @after(float %x) {
entry:
  br label %loop
loop:
  %sum = phi float [ 0.0, %entry ], [ %next, %body ]
  %root = call float @gla.sqrt.float.float(float %sum)
  %goes_on = fcmp olt float %sum, %x
  br i1 %goes_on, label %body, label %done
body:
  %next = fadd float %sum, 1.0
  br label %loop
done:
  ret float %root
}

; The neighbours that skip the side must still compute what its derivative reads.
define float @neighbours(i1 %c, float %x) {
entry:
  %sine = call float @gla.sin.float.float(float %x)
  %root = call float @gla.sqrt.float.float(float %x)
  br i1 %c, label %then, label %join
then:
  %slope = call float @gla.dFdx.float.float(float %sine)
  %product = fmul float %slope, %root
  br label %join
join:
  %y = phi float [ %product, %then ], [ %x, %entry ]
  ret float %y
}
