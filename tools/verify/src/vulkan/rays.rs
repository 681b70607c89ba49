//! Ray-tracing pipelines: the shaders around a lone stage, and the shader binding table.
//!
//! A lone stage is called by a generation shader of ours, through a scene and records of its own. What it calls in turn
//! is answered by shaders of ours, which change the payload by what they were asked.

use std::collections::HashSet;

use lunargoo_gl::Numeric;
use lunargoo_lang::{Scalar, Stage};
use lunargoo_vulkan::{HitGroup, RECORDS, Rays, Scene};
use rspirv::dr::Instruction;
use spirv::{Op, StorageClass};

use super::module::{Module, Type, word};
use super::neighbours::{Neighbours, Slots};
use super::payload::{Column, Payload, loading, spelled, storing, words};
use super::{Trouble, unfit};

/// Of a launch.
pub const SIDE: u32 = 8;
/// What our generation shader traces through.
pub const OWN_SCENE: Scene = Scene { first_record: 2 * RECORDS, has_boxes: true };

const INDEX: &str = "(gl_LaunchIDEXT.y * gl_LaunchSizeEXT.x + gl_LaunchIDEXT.x)";
/// A number that hangs on all that a trace was given.
const RAY: &str = "dot(gl_WorldRayOriginEXT, vec3(0.11, 0.07, 0.13)) + dot(gl_WorldRayDirectionEXT, vec3(0.3, 0.2, 0.1)) \
                   + gl_RayTminEXT + 0.01 * sqrt(gl_RayTmaxEXT) + 0.01 * float(gl_IncomingRayFlagsEXT)";

/// The numbers of the shaders are those of `original`, and then those of the neighbours.
pub fn pipeline(original: &[Module], slots: Slots) -> Result<(Neighbours, Rays), Trouble> {
    let find = |stage| original.iter().position(|module| module.stage == stage);
    match (original, find(Stage::RayGeneration)) {
        ([alone], _) => around(alone, slots),
        (_, Some(generation)) => {
            let triangles = HitGroup { closest: find(Stage::ClosestHit), any: find(Stage::AnyHit), intersection: None };
            let boxes = HitGroup { intersection: find(Stage::Intersection), ..triangles };
            let [misses, callables] = [Stage::Miss, Stage::Callable].map(|stage| vec![find(stage); RECORDS]);
            let hits = [[triangles; RECORDS], [boxes; RECORDS]].concat();
            Ok((Neighbours::default(), Rays { generation, misses, hits, callables }))
        }
        _ => unfit("with no ray generation shader, these stages do not make a pipeline"),
    }
}

/// Whether what it is handed is an input, and not only where its results go.
pub fn reads_payload(module: &Module) -> bool {
    use StorageClass::{IncomingCallableDataKHR, IncomingRayPayloadKHR};
    let is_incoming = |it: &&Instruction| {
        matches!(
            it.result_type.map(|ty| module.ty(ty)),
            Some(Type::Pointer(IncomingRayPayloadKHR | IncomingCallableDataKHR, _))
        )
    };
    let pointers: HashSet<_> = module.code.all_inst_iter().filter(is_incoming).filter_map(|it| it.result_id).collect();
    module.instructions().any(|it| it.class.opcode == Op::Load && pointers.contains(&word(it, 0)))
}

/// Half of the rays keep nothing of what the payload held, which may be undefined.
fn answer(columns: &[Column], number: &str) -> String {
    let mut text = format!("float x = {number};\n");
    for (index, Column { ty, place, .. }) in columns.iter().enumerate() {
        let floats = spelled(Numeric { scalar: Scalar::Float, ..*ty });
        let lanes = format!("{floats}(vec4(0.5, 0.375, 0.25, 0.125) * (x + {index}.0 / 8.0))");
        let value = format!("{lanes} + (gl_LaunchIDEXT.x % 2 == 0 ? {floats}(0) : 0.5 * {floats}({place}))");
        let value = if ty.scalar.is_float() { value } else { format!("floor(mod(2.0 * ({value}), 2.0))") };
        text += &format!("{place} = {}({value});\n", spelled(*ty));
    }
    text
}

fn around(module: &Module, slots: Slots) -> Result<(Neighbours, Rays), Trouble> {
    let mut all = Neighbours::default();
    let mut responder = |stage, payload: &Payload, storage: &str, number: &str| {
        let (declaration, body) = (payload.declaration(storage), answer(&payload.columns, number));
        (!payload.columns.is_empty())
            .then(|| all.add(stage, slots, &declaration, &body).map(|index| index + 1))
            .transpose()
    };
    let sent = Payload::of(module, StorageClass::RayPayloadKHR, "payload")?;
    let miss = responder(Stage::Miss, &sent, "rayPayloadInEXT", RAY)?;
    let closest =
        responder(Stage::ClosestHit, &sent, "rayPayloadInEXT", &format!("{RAY} + 0.25 * float(gl_PrimitiveID + 1)"))?;
    let data = Payload::of(module, StorageClass::CallableDataKHR, "payload")?;
    let callable = responder(Stage::Callable, &data, "callableDataInEXT", "0.125 * float(gl_LaunchIDEXT.y)")?;
    let mut rays = Rays {
        generation: 0,
        misses: vec![miss; RECORDS],
        hits: vec![HitGroup { closest, ..HitGroup::default() }; 2 * RECORDS],
        callables: vec![callable; RECORDS],
    };
    if module.stage != Stage::RayGeneration {
        call(module, slots, &mut all, &mut rays)?;
    }
    Ok((all, rays))
}

/// Adds the generation shader that calls `module`, and the records that lead there.
fn call(module: &Module, slots: Slots, all: &mut Neighbours, rays: &mut Rays) -> Result<(), Trouble> {
    let (class, storage) = match module.stage {
        Stage::Callable => (StorageClass::IncomingCallableDataKHR, "layout(location = 0) callableDataEXT"),
        _ => (StorageClass::IncomingRayPayloadKHR, "layout(location = 0) rayPayloadEXT"),
    };
    let (payload, mut group) = (Payload::of(module, class, "payload")?, HitGroup::default());
    let mut attributes = Payload::default();
    if matches!(module.stage, Stage::AnyHit | Stage::Intersection) {
        if module.stage == Stage::Intersection {
            attributes = Payload::of(module, StorageClass::HitAttributeKHR, "attributes")?;
        }
        let column = |name: &str, scalar| Column {
            name: name.to_owned(),
            ty: Numeric::vector(scalar, 1),
            place: name.to_owned(),
        };
        let declaration = attributes.declaration("hitAttributeEXT");
        attributes.columns.extend([column("gl_HitTEXT", Scalar::Float), column("gl_HitKindEXT", Scalar::Uint)]);
        let (before, own) = (words(&payload.columns), words(&attributes.columns));
        let body = format!("uint row = 1 + {INDEX} * {} + {before};\n{}", before + own, storing(&attributes.columns));
        group.closest = Some(1 + all.add(Stage::ClosestHit, slots, &declaration, &body)?);
    }
    // The first instance has the triangles, and the second the boxes.
    let mut mask = 1;
    match module.stage {
        Stage::ClosestHit => group.closest = Some(0),
        Stage::AnyHit => group.any = Some(0),
        Stage::Intersection => (group.intersection, mask) = (Some(0), 2),
        _ => mask = 0,
    }
    rays.hits.extend([group; RECORDS + 1]);
    rays.misses.push((module.stage == Stage::Miss).then_some(0));
    rays.callables.push((module.stage == Stage::Callable).then_some(0));
    (all.seen, all.seen_rows) = ([&payload.columns[..], &attributes.columns].concat(), (SIDE * SIDE) as usize);
    let call = match module.stage {
        Stage::Callable => format!("executeCallableEXT({RECORDS}, 0);"),
        _ => format!(
            "vec2 aim = vec2(gl_LaunchIDEXT.xy) / 4.0 - 0.9;\n\
             traceRayEXT(scene, 0, {mask}, 0, 0, {RECORDS}, vec3(0.5 * aim, -1.0), 0.01, normalize(vec3(0.4 * aim, 1.0)), 99.0, 0);"
        ),
    };
    let declaration = match payload.declaration(storage) {
        none if none.is_empty() => format!("{storage} float payload;"),
        own => own,
    };
    let body = format!(
        "uint row = {INDEX} * {};\n{}{call}\nrow = 1 + {INDEX} * {};\n{}",
        words(&payload.columns),
        loading(&payload.columns),
        words(&all.seen),
        storing(&payload.columns)
    );
    let scene = format!("layout(binding = {}) uniform accelerationStructureEXT scene;\n", slots.scene.1);
    rays.generation = 1 + all.add(Stage::RayGeneration, slots, &(scene + &declaration), &body)?;
    all.fed = payload.columns;
    Ok(())
}
