//! The layouts in a report, as host code wants them.

use lunargoo_backend_host::{Block, Element, Member};
use lunargoo_lang::{Packed, Remap, Scalar, Type};

use super::format::{Item, Report};

const VECTOR_BYTES: u32 = 16;

/// Those whose offsets are known. OpenGL leaves some to the driver.
pub fn blocks(report: &Report) -> Vec<Block> {
    let lists = [
        &report.uniform_blocks,
        &report.push_constants,
        &report.storage_blocks,
        &report.referenced_blocks,
        &report.shader_records,
    ];
    let block = |item: &Item| {
        let numbers =
            ["set", "binding"].into_iter().filter_map(|name| Some((name, *item.numbers.get(name)?))).collect();
        let (name, size) = (item.name.clone(), number(item, "size")?);
        Some(Block { name, numbers, size, members: item.members.iter().map(member).collect::<Option<_>>()? })
    };
    lists.into_iter().flatten().filter_map(block).chain(array_of_vectors(report)).collect()
}

fn number(item: &Item, name: &str) -> Option<u32> {
    (*item.numbers.get(name)?).try_into().ok()
}

fn member(item: &Item) -> Option<Member> {
    let members = item.members.iter().map(member).collect::<Option<_>>()?;
    let element = element(&item.ty, members, number(item, "matrix_stride").unwrap_or(0), item.row_major == Some(true));
    let array =
        item.array.iter().map(|dimension| Some((dimension.length, dimension.stride?))).collect::<Option<_>>()?;
    Some(Member { name: item.name.clone(), offset: number(item, "offset")?, array, element })
}

fn element(ty: &str, members: Vec<Member>, stride: u32, is_row_major: bool) -> Element {
    match Type::parse(ty, &|_| None) {
        _ if !members.is_empty() => Element::Struct(members),
        Some(Type::Vector(scalar, lanes)) => Element::Vector(scalar, lanes),
        Some(Type::Matrix { scalar, columns, rows }) => Element::Matrix { scalar, columns, rows, stride, is_row_major },
        // A buffer reference, or a bindless handle.
        _ => Element::Vector(Scalar::Uint64, 1),
    }
}

/// What `--uniforms vec4-array` made. All of it is floats.
fn array_of_vectors(report: &Report) -> Option<Block> {
    fn packed(name: &str, place: &Packed) -> Member {
        let members = place.members.iter().map(|member| packed(&member.name, &member.place)).collect();
        let element = match element(&place.r#type, members, VECTOR_BYTES, false) {
            Element::Vector(_, lanes) => Element::Vector(Scalar::Float, lanes),
            other => other,
        };
        let array = place.array.iter().map(|dimension| (Some(dimension.length), dimension.stride)).collect();
        Member { name: name.to_owned(), offset: place.offset, array, element }
    }
    let (mut array, mut members) = (None, Vec::new());
    for remap in &report.remaps {
        if let Remap::PackedUniform { name, uniform, place, .. } = remap {
            array = Some(uniform);
            members.push(packed(report.renames.get(name).unwrap_or(name), place));
        }
    }
    let item = report.uniforms.iter().find(|item| Some(&item.name) == array)?;
    Some(Block {
        name: item.name.clone(),
        numbers: Vec::new(),
        size: item.array.first()?.length? * VECTOR_BYTES,
        members,
    })
}
