//! Runs a job.

use bytemuck::{cast, cast_slice};

use crate::{Attribute, Draw, Error, Gl, Job, Numeric, Outcome, Primitive, Program, Scalar, Usage, Vertices, Work};

const VEC4: Numeric = Numeric::vector(Scalar::Float, 4);

pub fn run(gl: &Gl, job: &Job) -> Result<Outcome, Error> {
    let shaders: Vec<_> = job.shaders.iter().map(|(stage, text)| gl.compile(*stage, text)).collect::<Result<_, _>>()?;
    let program = gl.link(&shaders, &[])?;
    gl.use_program(program);
    job.uniforms.iter().try_for_each(|(name, values)| gl.set_named(program, name, VEC4, cast_slice(values)))?;
    let (mut buffers, mut images) = (Vec::new(), Vec::new());
    for buffer in &job.buffers {
        let object = gl.buffer(&buffer.words)?;
        buffer.bindings.iter().for_each(|&binding| gl.bind_buffer(binding, object));
        buffers.push(object);
    }
    for (unit, texture) in (0..).zip(&job.textures) {
        let object = gl.texture(unit, texture.texels(), &texture.words)?;
        match &texture.usage {
            Usage::Sampler(name) => gl.set_named(program, name, Numeric::vector(Scalar::Int, 1), &[unit])?,
            Usage::Image(units) => {
                units.iter().for_each(|&unit| gl.bind_image(unit, object));
                images.push(object);
            }
        }
    }
    gl.check("setting the inputs")?;
    let (colours, depth) = match &job.work {
        Work::Dispatch(groups) => gl.dispatch([*groups, 1, 1]).map(|()| Default::default())?,
        Work::Draw(work) => draw(gl, program, work)?,
    };
    let buffers = buffers.into_iter().map(|buffer| gl.read_buffer(buffer)).collect::<Result<_, _>>()?;
    let images = images.into_iter().map(|image| gl.read_image(image)).collect::<Result<_, _>>()?;
    Ok(Outcome { buffers, images, colours, depth })
}

/// Gives the colours and the depths.
fn draw(gl: &Gl, program: Program, work: &Draw) -> Result<(Vec<Vec<u32>>, Vec<u32>), Error> {
    let colours: Vec<_> = (0..work.targets.len() as u32).map(|location| (location, Scalar::Float)).collect();
    let targets = gl.targets(work.size, work.samples, &colours)?;
    gl.clear(&targets, |index| cast(work.targets[index]));
    let positions = |location| Attribute { location, ty: VEC4, words: cast_slice(&work.positions).to_owned() };
    let attributes = Vec::from_iter(gl.attribute_location(program, "position").map(positions));
    let count = work.positions.len() as u16;
    gl.draw(&targets, &Vertices { primitive: Primitive::Triangles, count, instances: 1, attributes })?;
    gl.read_targets(&gl.resolve(&targets)?)
}
