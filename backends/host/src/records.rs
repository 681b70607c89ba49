//! The structs that C and Rust declare. A block's has its padding written out, so that no compiler adds any.

use lunargoo_lang::Scalar;
use lunargoo_precomputation::{Precomputation, ScalarKind, Uniform};

use crate::layout::{Block, Element, Member, bytes};
use crate::names::Scope;

pub struct Record {
    pub name: String,
    pub fields: Vec<Field>,
    /// Of a block, or a struct in one.
    pub size: Option<u32>,
    /// A binding, or where an array of run-time length starts. Each name is to follow the record's own.
    pub constants: Vec<(String, i64)>,
    alignment: u32,
}

impl Record {
    pub fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), fields: Vec::new(), size: None, constants: Vec::new(), alignment: 1 }
    }
}

pub struct Field {
    pub name: String,
    pub base: Base,
    /// Outermost first.
    pub lengths: Vec<u32>,
    /// `None` for padding, and outside blocks.
    pub offset: Option<u32>,
    /// The name in the shader.
    source: String,
}

#[derive(Clone)]
pub enum Base {
    Scalar(Scalar),
    Record(String),
}

impl Field {
    /// The way to one scalar of `uniform`, which it holds.
    pub fn path(&self, uniform: &Uniform, scalar: usize) -> String {
        let (columns, rows) = (uniform.columns as usize, uniform.rows as usize);
        let indices = [
            uniform.length.map(|_| scalar / (columns * rows)),
            (columns > 1).then_some(scalar / rows % columns),
            (rows > 1).then_some(scalar % rows),
        ];
        indices.into_iter().flatten().fold(self.name.clone(), |path, index| format!("{path}[{index}]"))
    }
}

pub struct Records {
    /// Each comes after those that it contains.
    pub all: Vec<Record>,
    pub names: Scope,
    is_reserved: fn(&str) -> bool,
    blocks: Vec<usize>,
}

/// The records that the function takes, by their places in [`Records::all`].
pub struct Parameters {
    /// `None` if there are none, since C has no empty struct.
    pub inputs: Option<usize>,
    pub outputs: Option<usize>,
}

impl Records {
    /// `own` are the other names that the file has.
    pub fn new(is_reserved: fn(&str) -> bool, prefix: &str, own: &[String], blocks: &[Block]) -> Self {
        let mut records = Self { all: Vec::new(), names: Scope::new(is_reserved), is_reserved, blocks: Vec::new() };
        own.iter().for_each(|name| _ = records.names.take(name));
        let names: Vec<String> =
            blocks.iter().map(|block| records.names.take(&format!("{prefix}{}", block.name))).collect();
        for (block, name) in blocks.iter().zip(names) {
            let mut record = records.lay_out(&name, &block.members, block.size);
            record.constants.splice(..0, block.numbers.iter().map(|&(name, value)| (name.to_owned(), value)));
            records.blocks.push(records.all.len());
            records.all.push(record);
        }
        records
    }

    /// Where a block holds the outputs, the function writes straight into that.
    pub fn add_parameters(&mut self, work: &Precomputation, [inputs, outputs]: [&str; 2]) -> Parameters {
        let holds_them = |&&block: &&usize| work.outputs().iter().all(|output| self.field(block, output).is_some());
        let holder = self.blocks.iter().find(holds_them).copied().filter(|_| !work.outputs().is_empty());
        Parameters {
            inputs: self.add_plain(inputs, work.inputs()),
            outputs: holder.or_else(|| self.add_plain(outputs, work.outputs())),
        }
    }

    pub fn field(&self, record: usize, uniform: &Uniform) -> Option<&Field> {
        self.all[record].fields.iter().find(|field| field.source == uniform.name)
    }

    fn add_plain(&mut self, name: &str, uniforms: &[Uniform]) -> Option<usize> {
        let mut names = Scope::new(self.is_reserved);
        let field = |uniform: &Uniform| {
            let scalar = match uniform.kind {
                ScalarKind::Float => Scalar::Float,
                ScalarKind::Int => Scalar::Int,
                ScalarKind::Bool => Scalar::Bool,
                _ => Scalar::Uint,
            };
            let shape = [uniform.columns, uniform.rows].into_iter().filter(|&count| count > 1);
            let (lengths, source) = (uniform.length.into_iter().chain(shape).collect(), uniform.name.clone());
            Field { name: names.take(&source), base: Base::Scalar(scalar), lengths, offset: None, source }
        };
        let fields = uniforms.iter().map(field).collect();
        let record = Record { fields, ..Record::empty(name) };
        (!uniforms.is_empty()).then(|| {
            self.all.push(record);
            self.all.len() - 1
        })
    }

    fn lay_out(&mut self, name: &str, members: &[Member], size: u32) -> Record {
        let mut record = Record::empty(name);
        let mut names = Scope::new(self.is_reserved);
        let mut members: Vec<(&Member, String)> =
            members.iter().map(|member| (member, names.take(&member.name))).collect();
        members.sort_by_key(|(member, _)| member.offset);
        let mut end = 0;
        let mut pad = |record: &mut Record, from: u32, to: u32| {
            if from < to {
                let (name, base) = (names.take(&format!("gla_pad{from}")), Base::Scalar(Scalar::Uint8));
                record.fields.push(Field { name, base, lengths: vec![to - from], offset: None, source: String::new() });
            }
        };
        for (index, (member, name)) in members.iter().enumerate() {
            let (mut base, mut lengths, unit, alignment) = self.shape(&format!("{}_{name}", record.name), member);
            if let Some(&(None, stride)) = member.array.first() {
                record.constants.push((format!("{name}_offset"), member.offset.into()));
                record.constants.push((format!("{name}_stride"), stride.into()));
                continue;
            }
            let mut length = lengths.iter().fold(unit, |length, &count| length.saturating_mul(count));
            // Under `scalar` layout the next member may lie in a struct's last padding, which neither language allows.
            let space = members.get(index + 1).map_or(u32::MAX, |next| next.0.offset - member.offset);
            if length > space {
                (base, lengths, length) = (Base::Scalar(Scalar::Uint8), vec![space], space);
            } else {
                record.alignment = record.alignment.max(alignment);
            }
            pad(&mut record, end, member.offset);
            let (name, source) = (name.clone(), member.name.clone());
            record.fields.push(Field { name, base, lengths, offset: Some(member.offset), source });
            end = member.offset.saturating_add(length);
        }
        let size = size.max(end).checked_next_multiple_of(record.alignment).unwrap_or(u32::MAX);
        pad(&mut record, end, size);
        Record { size: Some(size), ..record }
    }

    /// With the size and the alignment of the base. The last length takes in the padding up to a stride.
    fn shape(&mut self, name: &str, member: &Member) -> (Base, Vec<u32>, u32, u32) {
        let mut lengths: Vec<u32> = member.array.iter().map(|(length, _)| length.unwrap_or(0)).collect();
        let stride = member.array.last().map(|&(_, stride)| stride);
        let scalar = match member.element {
            Element::Vector(scalar, lanes) => {
                lengths.extend(Some(stride.map_or(lanes, |stride| stride / bytes(scalar))).filter(|&lanes| lanes > 1));
                scalar
            }
            Element::Matrix { scalar, columns, rows, stride, is_row_major } => {
                lengths.extend([if is_row_major { rows } else { columns }, stride / bytes(scalar)]);
                scalar
            }
            Element::Struct(ref members) => {
                let name = self.names.take(name);
                let record = self.lay_out(&name, members, stride.unwrap_or(0));
                let shape = (Base::Record(name), lengths, record.size.unwrap_or(0), record.alignment);
                self.all.push(record);
                return shape;
            }
        };
        (Base::Scalar(scalar), lengths, bytes(scalar), bytes(scalar))
    }
}
