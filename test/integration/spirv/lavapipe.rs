//! Runs a compute shader on lavapipe, Mesa's software Vulkan driver.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use lunargoo_vulkan::{DescriptorType, Design, Device, Inputs, Memory, Resource, Shader, Work};
use spirv::ExecutionModel;

/// In each buffer.
pub const WORDS: usize = 1024;
const PUSHED_BYTES: usize = 64;

/// The system's. The tests share it.
pub fn device() -> &'static Device {
    static DEVICE: OnceLock<Device> = OnceLock::new();
    DEVICE.get_or_init(|| Device::open(true).expect("mesa-vulkan-drivers is installed"))
}

pub fn read_module(path: &Path) -> Vec<u32> {
    words(&fs::read(path).unwrap())
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Runs two work groups, and gives what the storage buffer then holds.
///
/// Binding 0 is a uniform buffer and binding 1 a storage buffer, which both start as `data`. The push constants are the
/// address of the storage buffer, and then the start of `data`. `constants` are ids and values to specialise with.
pub fn dispatch(module: &[u32], data: &[u32; WORDS], constants: &[(u32, u32)]) -> Vec<u32> {
    let design = Design {
        shaders: vec![Shader { model: ExecutionModel::GLCompute, words: module.to_vec(), entry: "main".to_owned() }],
        descriptors: [((0, 0), (DescriptorType::UNIFORM_BUFFER, 1)), ((0, 1), (DescriptorType::STORAGE_BUFFER, 1))]
            .into(),
        pushed_bytes: PUSHED_BYTES,
        constants: constants.iter().map(|&(id, value)| (id, value.to_le_bytes().into())).collect(),
        work: Work::Compute,
    };
    let bytes = Vec::from_iter(data.iter().flat_map(|word| word.to_le_bytes()));
    let inputs = Inputs {
        pushed: Memory { bytes: [&[0; 8], &bytes[..PUSHED_BYTES - 8]].concat(), addresses: vec![(0, 1)] },
        buffers: vec![bytes.into(); 2],
        resources: [((0, 0), vec![Resource::Buffer(0)]), ((0, 1), vec![Resource::Buffer(1)])].into(),
        counts: [2, 1, 1],
        ..Inputs::default()
    };
    words(&device().build(design).and_then(|pipeline| pipeline.run(&inputs)).expect("lavapipe runs it").buffers[1])
}
