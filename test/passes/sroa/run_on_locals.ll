; pass: sroa::run_on_locals
; A local struct becomes plain values, and its unset member zero. A global is left for after inlining.

%$Light = struct power float, range float
@scale = private float

define float @f(float %x) {
  %light = local $Light
  call void @gla.store.float(ptr %light, float %x, i32 0, i32 0)
  %power = call float @gla.load.float(ptr %light, i32 0)
  %range = call float @gla.load.float(ptr %light, i32 1)
  call void @gla.store.float(ptr @scale, float %range, i32 0)
  ret float %power
}
