//! Computes the calls in constant expressions that glslang cannot, such as `inverse`, by the table of operations.

use std::sync::LazyLock;

use lunargoo_lang::{Literal, Op};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::ast;

/// The functions that glslang leaves as calls, whatever their arguments.
const UNFOLDED: &str = "matrixCompMult determinant inverse transpose fma ldexp bitCount bitfieldExtract \
    bitfieldInsert bitfieldReverse findLSB findMSB floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat \
    packUnorm2x16 packSnorm2x16 packUnorm4x8 packSnorm4x8 packHalf2x16 packDouble2x32 unpackUnorm2x16 unpackSnorm2x16 \
    unpackUnorm4x8 unpackSnorm4x8 unpackHalf2x16 unpackDouble2x32 sinh cosh tanh asinh acosh atanh min3 max3 mid3 \
    doubleBitsToInt64 doubleBitsToUint64 int64BitsToDouble uint64BitsToDouble packInt2x32 packUint2x32 unpackInt2x32 \
    unpackUint2x32";

pub fn is_unfolded(function: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| UNFOLDED.split(' ').collect());
    NAMES.contains(function)
}

/// As `bridge/folding.cpp` writes it.
#[derive(Deserialize)]
pub struct Call {
    name: String,
    result: Shape,
    arguments: Vec<(Shape, Vec<ast::Literal>)>,
}

/// The scalar, the columns and the rows.
type Shape = (String, u32, u32);

impl Call {
    /// `None` where GLSL leaves the result undefined.
    pub fn result(&self) -> Option<Vec<Literal>> {
        let ty = |(scalar, columns, rows): &Shape| ast::numeric(scalar, *columns, *rows);
        let argument = |(shape, values): &(Shape, Vec<ast::Literal>)| Some(ast::constant(ty(shape)?, values));
        let arguments: Vec<_> = self.arguments.iter().map(argument).collect::<Option<_>>()?;
        Some(Op::named(&self.name).info().fold?.apply(&ty(&self.result)?, &arguments)?.scalars.to_vec())
    }
}
