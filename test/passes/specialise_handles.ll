; pass: specialise_handles
; Vulkan has no samplers in structs, so the function names the uniform that it was passed, and takes only the index.
; target: vulkan

%$Map = struct image sampler2D, scale float
@maps = uniform $Map[2]
@which = uniform int

define <4 x float> @look_up(%$Map %map) {
  %image = extractvalue %$Map %map, 0
  %texel = call <4 x float> @gla.texture.vec4.sampler2D.vec2(%sampler2D %image, <2 x float> zeroinitializer)
  ret <4 x float> %texel
}

define void @main() {
  %which = call i32 @gla.load.int(ptr @which)
  %map = call %$Map @gla.load.$Map(ptr @maps, i32 %which)
  %texel = call <4 x float> @look_up(%$Map %map)
  ret void
}
