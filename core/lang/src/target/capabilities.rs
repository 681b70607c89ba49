//! What the language of the output has. It is all that the passes and the structurizer learn of the target.

use crate::{Api, Form, Forms, Handle, Op, Scalar, Type};

/// Where a field has the name of a [`feature`](crate::feature), that says more.
#[derive(Clone, Debug)]
pub struct Capabilities {
    pub full_integers: bool,
    pub general_loops: bool,
    pub switch: bool,
    pub array_values: bool,
    /// An array may be written as a list of its elements.
    pub array_constructors: bool,
    /// By the user's wish, so that one which cannot be avoided is an error.
    pub forbids_array_constructors: bool,
    /// An element of an array of arrays is a value. Once they are flattened, only a constructor gives one.
    pub array_rows: bool,
    pub array_out_parameters: bool,
    /// A variable hides a built-in function of its name.
    pub hides_built_ins: bool,
    pub non_square_matrices: bool,
    pub matrix_from_matrix: bool,
    pub bindless_handles: bool,
    /// Invocations may choose different handles, where the source says that they do.
    pub non_uniform_handles: bool,
    pub float16_arithmetic: bool,
    pub(super) integer_widths: Vec<u32>,
    pub(super) selects_float_lanes: bool,
    pub(super) selects_any_lanes: bool,
    /// In scalars.
    pub(super) largest_array_value: Option<u64>,
    /// The API for which handles will be declared again.
    pub(super) handles_of: Option<Api>,
    pub(super) passes_handles: bool,
    pub(super) avoided: Forms,
    /// For each row of the table.
    pub(super) ops: Vec<bool>,
    /// Names of the interface.
    pub(super) hidden: Vec<String>,
}

impl Capabilities {
    /// Whether the output is to have none of `form`.
    pub fn avoids(&self, form: Form) -> bool {
        self.avoided.has(form)
    }

    /// Whether the arrays in `ty` may be written as lists of their elements. glslang has no such list of cooperative
    /// matrices.
    pub fn constructs(&self, ty: &Type) -> bool {
        self.array_constructors && !ty.contains_cooperative()
    }

    /// Whether a pass may introduce `op`.
    pub fn has_op(&self, op: Op) -> bool {
        self.knows(op) && !self.hides(op.info().name)
    }

    pub fn knows(&self, op: Op) -> bool {
        self.ops[op as usize]
    }

    /// Whether a variable of the interface has taken the name of a built-in function.
    pub fn hides(&self, function: &str) -> bool {
        self.hidden.iter().any(|name| name == function)
    }

    pub fn has_integer_arithmetic(&self, bits: u32) -> bool {
        self.integer_widths.contains(&bits)
    }

    /// Whether lanes of this type can each be chosen by a vector of bools.
    pub fn has_lane_select(&self, scalar: Scalar) -> bool {
        if scalar.is_float() { self.selects_float_lanes } else { self.selects_any_lanes }
    }

    /// Whether no function can have a parameter of this type, because the handles in it are
    /// declared in another way for the target, and each use must name its variable.
    pub fn cannot_pass(&self, ty: &Type) -> bool {
        let has_handle = |test: fn(&Handle) -> bool| ty.contains(&|ty| matches!(ty, Type::Opaque(own) if test(own)));
        if !self.passes_handles {
            return ty.contains_opaque();
        }
        self.handles_of.is_some_and(|api| match api {
            Api::Vulkan if ty.is_aggregate() => ty.contains_opaque(),
            Api::Vulkan => has_handle(Handle::is_only_in_opengl),
            _ => has_handle(Handle::is_only_in_vulkan),
        })
    }

    /// Whether values of this type are copied and compared in loops. Old versions of GLSL can only take an array
    /// element by element, and so can SPIR-V, to compare it or to change its layout.
    pub fn loops_over(&self, ty: &Type) -> bool {
        self.largest_array_value.is_some_and(|most| ty.contains_array() && ty.size() > most)
            && !ty.contains_specialised_array()
    }
}
