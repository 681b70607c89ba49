//! A shader in Vulkan's memory model stays in it.

use super::contracts::listing;
use crate::support::{Folder, assert_has, assert_lacks};

const SOURCE: &str = "#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Data { workgroupcoherent uint near; coherent uint far; };
layout(set = 0, binding = 2) buffer Polled { volatile uint polled; };
layout(set = 0, binding = 3) buffer Own { uint own; };
layout(set = 0, binding = 1, r32ui) coherent uniform uimage2D seen;
shared uint tile[8];
void main() {
    tile[gl_LocalInvocationIndex] = near + own;
    barrier();
    far = tile[3] + polled;
    imageStore(seen, ivec2(0), imageLoad(seen, ivec2(1)));
    memoryBarrierBuffer();
    atomicAdd(polled, 1u);
}";

#[test]
fn each_access_says_who_must_see_it() {
    let folder = Folder::with(&[("a.comp", SOURCE)]);
    let glslang = "glslangValidator --quiet --target-env vulkan1.1";
    folder
        .shell(&format!("{glslang} a.comp -o a.spv && lunargoo a.spv -o b.comp && {glslang} b.comp -o b.spv"))
        .output();
    assert_has(&listing(&folder, "b.spv", "vulkan1.1"), &["Logical Vulkan"]);
    // A module's scopes widen to the queue family, which is 5. The work group is 2.
    for (input, near) in [("a.comp", 2), ("a.spv", 5)] {
        folder.run(&format!("--emit spirv {input} -o c.spv")).exits(0);
        let text = listing(&folder, "c.spv", "vulkan1.1");
        let loads = Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once("OpLoad %uint %")?.1)));
        let accesses = Vec::from_iter(loads.iter().filter_map(|load| Some(load.split_once(' ')?.1)));
        let visible = |scope: u32| format!("MakePointerVisible|NonPrivatePointer %uint_{scope}");
        assert_eq!(accesses, [visible(near), visible(2), format!("Volatile|{}", visible(5))], "{text}");
        let rest = [
            "Logical Vulkan",
            "MakePointerAvailable|NonPrivatePointer %uint_2",
            "MakePointerAvailable|NonPrivatePointer %uint_5",
            "MakeTexelVisible|NonPrivateTexel %uint_5",
            "MakeTexelAvailable|NonPrivateTexel %uint_5",
            "OpMemoryBarrier %uint_5",
        ];
        assert_has(&text, &rest);
        assert_lacks(&text, &[" Coherent", "DeviceScope"]);
    }
}

#[test]
fn the_scope_of_the_device_is_asked_for_only_where_it_is_used() {
    let folder = Folder::with(&[("a.comp", &SOURCE.replace("coherent uint far", "devicecoherent uint far"))]);
    folder.run("--emit spirv a.comp -o a.spv").exits(0);
    folder.run("--emit spirv a.spv -o b.spv").exits(0);
    for module in ["a.spv", "b.spv"] {
        let expected = ["VulkanMemoryModelDeviceScope", "MakePointerAvailable|NonPrivatePointer %uint_1"];
        assert_has(&listing(&folder, module, "vulkan1.1"), &expected);
    }
}

#[test]
fn a_barrier_orders_the_outputs_of_a_patch() {
    let source =
        "#version 450\n#pragma use_vulkan_memory_model\nlayout(vertices = 2) out;\nlayout(location = 0) out float x[];
        void main() { x[gl_InvocationID] = 1.0; barrier(); gl_TessLevelOuter[0] = x[1]; }";
    let folder = Folder::with(&[("a.tesc", source)]);
    folder.run("--vulkan --emit spirv a.tesc -o a.spv").exits(0);
    // `OutputMemory | AcquireRelease`
    assert_has(&listing(&folder, "a.spv", "vulkan1.1"), &["OpControlBarrier %uint_2 %uint_2 %uint_4104"]);
}
