; pass: infer_precision
; Arithmetic has the precision of its operands. A choice between constants has that of its user.
; version: 300 es

@a = in float mediump
@b = in float highp
@colour = out float mediump

define void @main() {
  %a = call float @gla.load.float(ptr @a)
  %b = call float @gla.load.float(ptr @b)
  %is_near = fcmp olt float %b, 1.0
  %scale = select i1 %is_near, float 0.5, float 2.0
  %product = fmul float %a, %scale
  call void @gla.store.float(ptr @colour, float %product, i32 0)
  ret void
}
