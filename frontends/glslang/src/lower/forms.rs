//! Finds the guarded forms that the source has, which the output may then have too.

use lunargoo_lang::{Form, Forms, LayoutName};

use crate::ast::{Base, Jump, Kind, Node, Program, Qualifiers};

#[derive(Clone, Copy, Default)]
struct Around {
    has_switch: bool,
    /// No loop stands between here and that switch.
    ends_in_switch: bool,
}

pub fn find(program: &Program) -> Forms {
    let mut forms = Forms::default();
    if program.symbols.iter().any(|symbol| !symbol.value.is_empty() && has_array(program, symbol.ty)) {
        forms.add(Form::ArrayConstructors);
    }
    let mut pending: Vec<(&Node, Around)> = program.root.iter().map(|node| (node, Around::default())).collect();
    while let Some((node, around)) = pending.pop() {
        match &node.kind {
            Kind::Constant(_) | Kind::Table(_) | Kind::Construct(_) if has_array(program, node.ty) => {
                forms.add(Form::ArrayConstructors)
            }
            Kind::Jump(Jump::Continue, _) if around.ends_in_switch => forms.add(Form::ContinueInSwitch),
            Kind::Loop { tests_first: false, .. } => forms.add(Form::DoWhile),
            Kind::Switch(..) if around.has_switch => forms.add(Form::NestedSwitch),
            Kind::Swizzle(column, _) if is_row_major_column(program, column) => forms.add(Form::RowMajorSwizzles),
            _ => {}
        }
        let inside = match node.kind {
            Kind::Switch(..) => Around { has_switch: true, ends_in_switch: true },
            Kind::Loop { .. } => Around { ends_in_switch: false, ..around },
            _ => around,
        };
        node.for_each_child(|child| pending.push((child, inside)));
    }
    forms
}

fn has_array(program: &Program, ty: usize) -> bool {
    let ty = &program.types[ty];
    let in_member = |fields: usize| program.structs[fields].members.iter().any(|member| has_array(program, member.ty));
    !ty.dimensions.is_empty() || matches!(ty.base, Base::Struct(fields) if in_member(fields))
}

fn is_row_major_column(program: &Program, column: &Node) -> bool {
    matches!(&column.kind, Kind::Index(matrix, _) if is_row_major(program, matrix))
}

fn is_row_major(program: &Program, place: &Node) -> bool {
    let says_so = |qualifiers: &Qualifiers| qualifiers.layout.iter().any(|layout| layout.name == LayoutName::RowMajor);
    match &place.kind {
        Kind::Index(whole, _) => is_row_major(program, whole),
        // The members of a block have its layout filled in, and those of a struct do not.
        Kind::Member(whole, index) => match program.types[whole.ty].base {
            Base::Struct(fields) if program.structs[fields].is_block => {
                program.structs[fields].members.get(*index as usize).is_some_and(|member| says_so(&member.qualifiers))
            }
            _ => is_row_major(program, whole),
        },
        _ => false,
    }
}
