// `texture` is a variable here, and the call with the ARB suffix is never compiled.
#version 130
#extension GL_ARB_texture_rectangle : enable
uniform sampler2D texture;
uniform sampler2DRect screen;
in vec2 uv;
out vec4 colour;

void main()
{
    colour = texture2D(texture, uv) + texture2DRect(screen, gl_FragCoord.xy);
#if __VERSION__ >= 130
    colour += textureGrad(texture, uv, uv.yx, uv);
#else
    colour += texture2DGradARB(texture, uv, uv.yx, uv);
#endif
}
