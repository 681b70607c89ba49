; pass: store_forwarding
; Two blocks may be bound to one buffer, so a store to either hides what the other held.

%$Data = block value float
@first = buffer $Data
@second = buffer $Data

define float @f(float %a, float %b) {
  call void @gla.store.float(ptr @first, float %a, i32 0, i32 0)
  call void @gla.store.float(ptr @second, float %b, i32 0, i32 0)
  %y = call float @gla.load.float(ptr @first, i32 0)
  ret float %y
}
