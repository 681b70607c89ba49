//! The runner gives back what a shader wrote, and says why when it cannot.

use lunargoo_gl::{Api, Draw, Error, Format, Job, Shape, Stage, Texture, Usage, Work};

use crate::harness::LLVMPIPE;

fn compute(body: &str) -> Job {
    let text = format!(
        "#version 310 es
        layout(local_size_x = 1) in;
        layout(r32ui, binding = 0) uniform highp uimage3D image;
        void main() {{ {body} }}"
    );
    Job::new(Api::Es, vec![(Stage::Compute, text)], Work::Dispatch(1))
}

fn volume(words: Vec<u32>) -> Texture {
    let format = Format::of(spirv::ImageFormat::R32ui).unwrap();
    Texture { usage: Usage::Image(vec![0]), shape: Shape::Volume, format, size: 2, words }
}

#[test]
fn an_image_comes_back_layer_by_layer() {
    let mut job = compute("imageStore(image, ivec3(1, 0, 1), imageLoad(image, ivec3(0, 1, 0)) + 100u);");
    job.textures.push(volume((0..8).collect()));
    assert_eq!(LLVMPIPE.run(&job).unwrap().images, [[0, 1, 2, 3, 4, 102, 6, 7]]);
}

#[test]
fn a_draw_gives_each_target_and_the_depth() {
    let vertex = "attribute vec4 position; void main() { gl_Position = position; }";
    let fragment = "void main() { gl_FragData[0] = vec4(2.0); gl_FragData[1] = vec4(3.0); gl_FragDepth = 0.25; }";
    let shaders = vec![(Stage::Vertex, vertex.to_owned()), (Stage::Fragment, fragment.to_owned())];
    let draw = Draw { targets: vec![[0.0; 4]; 2], samples: 4, ..Draw::covering(1) };
    let outcome = LLVMPIPE.run(&Job::new(Api::Desktop, shaders, Work::Draw(draw))).unwrap();
    assert_eq!(outcome.colours, [[2f32.to_bits(); 4], [3f32.to_bits(); 4]]);
    assert_eq!(outcome.depth, [0.25f32.to_bits()]);
}

#[test]
fn a_refused_shader_comes_with_the_log() {
    let error = LLVMPIPE.run(&compute("nowhere = 1;")).unwrap_err();
    assert!(matches!(&error, Error::Compile { stage: Stage::Compute, log } if log.contains("nowhere")), "{error}");
}

#[test]
fn a_texture_with_too_few_words_is_refused() {
    let mut job = compute("");
    job.textures.push(volume(vec![0; 7]));
    assert!(matches!(LLVMPIPE.run(&job), Err(Error::TextureData { needed: 8, given: 7 })));
}
