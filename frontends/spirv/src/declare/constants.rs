//! Constants, and the specialisation constants that the application can set.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::{
    Constant, Layout, LayoutName, Literal, Qualifiers, Scalar, Storage, Type, Variable, WORK_GROUP_SIZE,
};
use rspirv::spirv::{Decoration, Op};

use super::{Unit, cached};
use crate::binary::{Id, Instruction};
use crate::problem::{Result, ensure, refuse};

/// A constant is written out in full.
const MAX_SCALARS: u64 = 1 << 18;

fn literal(scalar: Scalar, words: &[u32]) -> Result<Literal> {
    let bits = match (scalar.bits(), words) {
        (8..=32, &[word]) => u64::from(word),
        (64, &[low, high]) => u64::from(high) << 32 | u64::from(low),
        _ => refuse!("a constant does not have the width of its type"),
    };
    Ok(match scalar {
        Scalar::Half => Literal::Float(half::f16::from_bits(bits as u16).to_f64()),
        Scalar::Float => Literal::Float(f32::from_bits(bits as u32).into()),
        Scalar::Double => Literal::Float(f64::from_bits(bits)),
        Scalar::BFloat => Literal::Float(half::bf16::from_bits(bits as u16).to_f64()),
        _ => Literal::Int(bits.into()).to(scalar),
    })
}

impl<'c> Unit<'c> {
    /// Whether `id` is a constant whose value the application can change.
    pub fn is_specialised(&self, id: Id) -> bool {
        self.module.declaration(id).is_ok_and(|found| match found.op {
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => self.module.has(id, Decoration::SpecId),
            Op::SpecConstantComposite | Op::ConstantComposite => {
                let known = self.is_composite_specialised.borrow().get(&id).copied();
                let answer = known.unwrap_or_else(|| found.operands.iter().any(|&part| self.is_specialised(part)));
                self.is_composite_specialised.borrow_mut().insert(id, answer);
                answer
            }
            op => op == Op::SpecConstantOp,
        })
    }

    /// A specialisation constant gives its default. What is undefined is zero.
    pub fn constant(&self, id: Id) -> Result<Typed<'c>> {
        cached(&self.constants, id, || {
            let declaration = self.module.declaration(id)?;
            declaration.blame(|| self.convert_constant(&declaration))
        })
    }

    pub fn zero(&self, ty: Id) -> Result<Typed<'c>> {
        let ty = self.data_type(ty)?;
        let is_unsized = |part: &Type| matches!(part, Type::Array(_, 0) | Type::SpecialisedArray(..));
        ensure!(!ty.contains_opaque() && !ty.contains(&is_unsized), "GLSL has no constant of the type `{ty}`");
        ensure!(ty.size() <= MAX_SCALARS, "a constant of {} scalars is past the limit of {MAX_SCALARS}", ty.size());
        Ok(Typed::new(self.shader.llvm_type(&ty).zero(), ty))
    }

    fn convert_constant(&self, declaration: &Instruction) -> Result<Typed<'c>> {
        ensure!(declaration.ty != 0, "a type stands where a value is needed");
        let zero = self.zero(declaration.ty)?;
        let scalar = |value: Literal| self.shader.llvm_constant(&Constant::new(zero.ty.clone(), [value]));
        Ok(zero.with(match (declaration.op, &zero.ty) {
            (Op::ConstantNull | Op::Undef, _) => zero.value,
            (Op::ConstantTrue | Op::SpecConstantTrue, &Type::BOOL) => scalar(Literal::Bool(true)),
            (Op::ConstantFalse | Op::SpecConstantFalse, &Type::BOOL) => zero.value,
            (Op::Constant | Op::SpecConstant, &Type::Vector(kind, 1)) => scalar(literal(kind, declaration.operands)?),
            (Op::ConstantComposite | Op::SpecConstantComposite, ty)
                if ty.part_count() > 0 || ty.cooperative().is_some() =>
            {
                let parts = declaration.operands.iter().map(|&part| self.constant(part)).collect::<Result<Vec<_>>>()?;
                let fits = parts.len() == ty.part_count().max(1) as usize
                    && (0..).zip(&parts).all(|(index, part)| part.ty == ty.part(index));
                ensure!(fits, "the parts of a constant do not make a `{ty}`");
                zero.value.ty().aggregate(&parts.iter().map(|part| part.value).collect::<Vec<_>>())
            }
            (_, ty) => refuse!("this cannot be a constant of the type `{ty}`"),
        }))
    }

    pub fn literal(&self, id: Id) -> Result<Constant> {
        let Typed { value, ty } = self.constant(id)?;
        Ok(self.shader.constant(value, &ty).expect("it was built as a constant"))
    }

    /// An integer that must be known now, such as a scope or the index of a member.
    pub fn integer(&self, id: Id) -> Result<u32> {
        ensure!(!self.is_specialised(id), "%{id} is a specialisation constant, where GLSL needs a fixed number");
        Ok(self.default_integer(id)? as u32)
    }

    /// Before any specialisation.
    pub(super) fn default_integer(&self, id: Id) -> Result<i128> {
        let value = self.default_value(id)?;
        ensure!(value.ty.is_scalar() && value.ty.is_integer(), "%{id} is a `{}`, where an integer is needed", value.ty);
        Ok(value.scalars[0].int())
    }

    /// Those that the application can set, in the module's order.
    pub fn declare_specialised(&self) -> Result<()> {
        for (extent, (name, ..)) in self.entry.work_group(self.module)?.into_iter().zip(WORK_GROUP_SIZE) {
            if let Some(id) = extent.constant_id.filter(|_| self.source.is_none()) {
                let size = Constant::new(Type::UINT, [Literal::Int(extent.size.into())]);
                self.add_specialised(name, id, &size, 0);
            }
        }
        let settable = self.module.globals.iter().filter(|found| self.entry.is_alone && self.is_settable(found.id));
        settable.into_iter().try_for_each(|found| self.specialised(found.id).map(drop))
    }

    pub fn is_settable(&self, id: Id) -> bool {
        let is_leaf = |op| matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse);
        self.module.has(id, Decoration::SpecId) && self.module.declaration(id).is_ok_and(|found| is_leaf(found.op))
    }

    fn add_specialised(&self, name: &str, constant_id: u32, default: &Constant, id: Id) -> Value<'c> {
        let mut qualifiers = Qualifiers::of_precision(self.precision_for(id, &default.ty));
        qualifiers.layout.push(Layout::number(LayoutName::ConstantId, constant_id));
        self.shader
            .add_global(&Variable::new(name, default.ty.clone(), Storage::Specialised, qualifiers), Some(default))
    }

    /// The global for a specialisation constant, which may be derived from others.
    pub fn specialised(&self, id: Id) -> Result<Value<'c>> {
        cached(&self.specialised, id, || {
            let Some(constant_id) = self.module.decoration(id, Decoration::SpecId).filter(|_| self.is_settable(id))
            else {
                return self.derive(id);
            };
            let (default, name) = (self.literal(id)?, self.name(id));
            // It may be a size of the work group, or one that the source declares.
            let is_it = |root: Value, known: &Variable| {
                known.qualifiers.layout(LayoutName::ConstantId).is_some_and(|own| own.value == Some(constant_id.into()))
                    && known.ty == default.ty
                    && root.initializer() == Some(self.shader.llvm_constant(&default))
                    && name.as_ref().map_or(known.is_built_in(), |name| self.source.is_some() && *name == known.name)
            };
            let known = self.shader.globals().into_iter().find(|(root, known)| is_it(*root, known));
            Ok(known.map(|known| known.0).unwrap_or_else(|| {
                let name = self.global_name(id, || format!("constant{constant_id}"));
                self.add_specialised(&name, constant_id, &default, id)
            }))
        })
    }

    pub(super) fn specialised_name(&self, id: Id) -> Result<String> {
        Ok(self.shader.variable(self.specialised(id)?).expect("a global is a variable").name.clone())
    }
}
