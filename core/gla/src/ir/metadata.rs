//! The one place that knows how `gla` metadata is laid out.

use std::rc::Rc;
use std::str::FromStr;

use lunargoo_lang::intrinsics::{Intrinsic, Intrinsics, NumberedMode};
use lunargoo_lang::{
    Constant, Extension, Formula, Header, Layout, LayoutName, Literal, Member, Op, Parameter, Qualifiers, Signature,
    StageLayout, Storage, Struct, Subroutine, Type, Variable,
};

use crate::llvm::Metadata::{self, List, Text};
use crate::llvm::{Module, Value};

pub const VARIABLE: &str = "gla.variable";
pub const FUNCTION: &str = "gla.function";
pub const PRECISION: &str = "gla.precision";
pub const TYPES: &str = "gla.types";
pub const NO_STATIC_USE: &str = "gla.noStaticUse";
const ENTRY_POINT: &str = "gla.entrypoint";
const LANGUAGE: &str = "gla.language";
const EXTENSIONS: &str = "gla.extensions";
const PRAGMAS: &str = "gla.pragmas";
const SUBROUTINES: &str = "gla.subroutines";
const LAYOUT: &str = "gla.layout";
const INTRINSICS: &str = "gla.intrinsics";

const REDECLARED: &str = "redeclared";
const NO_VERSION_LINE: &str = "no #version";
const VULKAN: &str = "vulkan";
const INVARIANT_ALL: &str = "invariant(all)";

pub type FindStruct<'a> = &'a dyn Fn(&str) -> Option<Rc<Struct>>;

/// The named metadata that lists variables of this storage.
pub fn list_of(storage: Storage) -> Option<&'static str> {
    match storage {
        Storage::In => Some("gla.inputs"),
        Storage::Out | Storage::InOut => Some("gla.outputs"),
        Storage::Uniform | Storage::Buffer => Some("gla.uniforms"),
        Storage::Shared => Some("gla.shared"),
        Storage::TaskPayload
        | Storage::RayPayload
        | Storage::IncomingRayPayload
        | Storage::CallableData
        | Storage::IncomingCallableData
        | Storage::HitAttribute => Some("gla.payloads"),
        Storage::Specialised | Storage::Const | Storage::Private | Storage::Local => None,
    }
}

pub fn word<'c>(text: impl Into<&'static str>) -> Metadata<'c> {
    Text(text.into().to_owned())
}

fn text<'m>(item: &'m Metadata) -> Option<&'m str> {
    if let Text(text) = item { Some(text) } else { None }
}

pub fn parsed<T: FromStr>(item: &Metadata) -> Option<T> {
    text(item)?.parse().ok()
}

fn lists<'c, T>(items: &[Metadata<'c>], read: impl Fn(&[Metadata<'c>]) -> Option<T>) -> Option<Vec<T>> {
    items.iter().map(|item| if let List(items) = item { read(items) } else { None }).collect()
}

fn write_layout<'c>(layout: &[Layout]) -> impl Iterator<Item = Metadata<'c>> {
    layout.iter().map(|entry| Text(format!("layout({entry})")))
}

fn read_layout(item: &Metadata) -> Option<Layout> {
    let entry = text(item)?.strip_prefix("layout(")?.strip_suffix(')')?;
    let (name, value) = entry.split_once(" = ").unwrap_or((entry, ""));
    Some(Layout { name: LayoutName::named(name)?, value: value.parse().ok() })
}

/// `name, type, qualifier...`
fn write_declaration<'c>(name: &str, ty: &Type, qualifiers: &Qualifiers) -> Vec<Metadata<'c>> {
    let mut items = vec![Text(name.to_owned()), Text(ty.to_string())];
    items.extend(qualifiers.precision.map(word));
    items.extend(qualifiers.keywords.iter().map(|&keyword| word(keyword)));
    items.extend(write_layout(&qualifiers.layout));
    items
}

fn read_declaration(items: &[Metadata], structs: FindStruct) -> Option<(String, Type, Qualifiers)> {
    let [name, ty, rest @ ..] = items else { return None };
    let qualifiers = Qualifiers {
        precision: rest.iter().find_map(parsed),
        keywords: rest.iter().filter_map(parsed).collect(),
        layout: rest.iter().filter_map(read_layout).collect(),
    };
    Some((text(name)?.to_owned(), Type::parse(text(ty)?, structs)?, qualifiers))
}

/// `"named", name` or `"literal", type, scalar...` or `"construct" or operation, type, {operand}...`
fn write_formula<'c>(formula: &Formula) -> Metadata<'c> {
    let (kind, ty, rest): (_, _, Vec<Metadata>) = match formula {
        Formula::Named(name) => return List(vec![word("named"), Text(name.to_string())]),
        Formula::Literal(Constant { ty, scalars }) => {
            let write = |x: &Literal| Text(if ty.is_float() { x.float().to_string() } else { x.int().to_string() });
            ("literal", ty, scalars.iter().map(write).collect())
        }
        Formula::Construct(ty, operands) => ("construct", ty, operands.iter().map(write_formula).collect()),
        Formula::Op(op, ty, operands) => (op.info().name, ty, operands.iter().map(write_formula).collect()),
    };
    List([word(kind), Text(ty.to_string())].into_iter().chain(rest).collect())
}

fn read_formula(items: &[Metadata]) -> Option<Formula> {
    let [kind, second, rest @ ..] = items else { return None };
    if text(kind)? == "named" {
        return Some(Formula::Named(text(second)?.into()));
    }
    let ty = Type::parse(text(second)?, &|_| None)?;
    let read = |x: &Metadata| if ty.is_float() { parsed(x).map(Literal::Float) } else { parsed(x).map(Literal::Int) };
    Some(match text(kind)? {
        "literal" => Formula::Literal(Constant::new(ty.clone(), rest.iter().map(read).collect::<Option<Vec<_>>>()?)),
        "construct" => Formula::Construct(ty, lists(rest, read_formula)?),
        op => Formula::Op(Op::named(op), ty, lists(rest, read_formula)?),
    })
}

/// `storage, declaration..., {formula}`
pub fn write_variable<'c>(variable: &Variable) -> Vec<Metadata<'c>> {
    let mut items = vec![word(variable.storage)];
    items.extend(write_declaration(&variable.name, &variable.ty, &variable.qualifiers));
    items.extend(variable.is_redeclared.then(|| word(REDECLARED)));
    items.extend(variable.formula.as_deref().map(write_formula));
    items
}

pub fn read_variable(items: &[Metadata], structs: FindStruct) -> Option<Variable> {
    let (name, ty, qualifiers) = read_declaration(items.get(1..)?, structs)?;
    let is_redeclared = items[3..].contains(&word(REDECLARED));
    let formula = if let List(formula) = items.last()? { Some(Rc::new(read_formula(formula)?)) } else { None };
    Some(Variable { name, ty, storage: parsed(&items[0])?, qualifiers, is_redeclared, formula })
}

/// `"struct" or "block", key, {member}...`
pub fn write_struct<'c>(fields: &Struct) -> Vec<Metadata<'c>> {
    let mut items = vec![word(if fields.is_block { "block" } else { "struct" }), Text(fields.key.clone())];
    items.extend(fields.members.iter().map(|m| List(write_declaration(&m.name, &m.ty, &m.qualifiers))));
    items
}

pub fn read_struct(items: &[Metadata], structs: FindStruct) -> Option<Struct> {
    let [kind, key, members @ ..] = items else { return None };
    let member = |items: &[Metadata]| {
        read_declaration(items, structs).map(|(name, ty, qualifiers)| Member { name, ty, qualifiers })
    };
    Some(Struct { key: text(key)?.to_owned(), is_block: text(kind)? == "block", members: lists(members, member)? })
}

/// `{name, result...}, {direction, parameter...}...`
pub fn write_signature<'c>(signature: &Signature) -> Vec<Metadata<'c>> {
    let result = write_declaration(&signature.name, &signature.result, &Qualifiers::of_precision(signature.precision));
    let parameter =
        |p: &Parameter| List([vec![word(p.direction)], write_declaration(&p.name, &p.ty, &p.qualifiers)].concat());
    std::iter::once(List(result)).chain(signature.parameters.iter().map(parameter)).collect()
}

pub fn read_signature(items: &[Metadata], structs: FindStruct) -> Option<Signature> {
    let [List(result), parameters @ ..] = items else { return None };
    let (name, result, qualifiers) = read_declaration(result, structs)?;
    let parameter = |items: &[Metadata]| {
        let (name, ty, qualifiers) = read_declaration(items.get(1..)?, structs)?;
        Some(Parameter { name, ty, direction: parsed(&items[0])?, qualifiers })
    };
    Some(Signature { name, result, precision: qualifiers.precision, parameters: lists(parameters, parameter)? })
}

/// `"extension", name` or `"capability", number` or `"mode", number...` or `"function", name, set, opcode, argument...`
fn write_intrinsics(module: &Module, Intrinsics { extensions, capabilities, modes, functions }: &Intrinsics) {
    let add = |kind: &'static str, rest: Vec<String>| {
        module.add_named_metadata(INTRINSICS, std::iter::once(word(kind)).chain(rest.into_iter().map(Text)).collect());
    };
    extensions.iter().for_each(|name| add("extension", vec![name.clone()]));
    capabilities.iter().for_each(|number| add("capability", vec![number.to_string()]));
    for NumberedMode { number, operands } in modes {
        add("mode", std::iter::once(number).chain(operands).map(u32::to_string).collect());
    }
    for Intrinsic { name, set, opcode, arguments } in functions {
        let arguments = arguments.iter().map(|argument| <&str>::from(argument).to_owned());
        add("function", [name.clone(), set.clone(), opcode.to_string()].into_iter().chain(arguments).collect());
    }
}

fn read_intrinsics(module: &Module) -> Option<Intrinsics> {
    let mut all = Intrinsics::default();
    for node in module.named_metadata(INTRINSICS) {
        let items = node.items();
        match (text(items.first()?)?, &items[1..]) {
            ("extension", [name]) => all.extensions.push(parsed(name)?),
            ("capability", [number]) => all.capabilities.push(parsed(number)?),
            ("mode", [number, rest @ ..]) => {
                let operands = rest.iter().map(parsed).collect::<Option<_>>()?;
                all.modes.push(NumberedMode { number: parsed(number)?, operands });
            }
            ("function", [name, set, opcode, rest @ ..]) => {
                let (opcode, arguments) = (parsed(opcode)?, rest.iter().map(parsed).collect::<Option<_>>()?);
                all.functions.push(Intrinsic { name: parsed(name)?, set: parsed(set)?, opcode, arguments });
            }
            _ => return None,
        }
    }
    Some(all)
}

pub fn write_header(module: &Module, header: &Header, main: Value) {
    module.add_named_metadata(ENTRY_POINT, vec![Metadata::Value(main), word(header.stage)]);
    let mut language = vec![Text(header.version.to_string())];
    language.extend(header.is_vulkan.then(|| word(VULKAN)));
    language.extend(header.ceiling.map(word));
    language.extend((!header.states_version).then(|| word(NO_VERSION_LINE)));
    language.extend(header.invariant_all.then(|| word(INVARIANT_ALL)));
    language.extend(header.modes.iter().map(|&mode| word(mode)));
    language.extend(header.forms.iter().map(word));
    module.add_named_metadata(LANGUAGE, language);
    write_intrinsics(module, &header.intrinsics);
    for extension in &header.extensions {
        module.add_named_metadata(EXTENSIONS, vec![Text(extension.name.clone()), Text(extension.behaviour.clone())]);
    }
    for pragma in &header.pragmas {
        module.add_named_metadata(PRAGMAS, vec![Text(pragma.clone())]);
    }
    for Subroutine { role, name, types, number } in &header.subroutines {
        let start = [word(*role), Text(name.clone()), Text(number.map(|it| it.to_string()).unwrap_or_default())];
        module.add_named_metadata(SUBROUTINES, start.into_iter().chain(types.iter().cloned().map(Text)).collect());
    }
    for StageLayout { storage, layout } in &header.layouts {
        module.add_named_metadata(LAYOUT, std::iter::once(word(*storage)).chain(write_layout(layout)).collect());
    }
}

pub fn read_header(module: &Module) -> Option<Header> {
    let all = |name: &str| module.named_metadata(name).into_iter().map(|node| List(node.items())).collect::<Vec<_>>();
    let [_, stage] = &module.named_metadata(ENTRY_POINT).first()?.items()[..] else { return None };
    let language = module.named_metadata(LANGUAGE).first()?.items();
    let extension =
        |items: &[Metadata]| Some(Extension { name: parsed(items.first()?)?, behaviour: parsed(items.get(1)?)? });
    let layout = |items: &[Metadata]| {
        Some(StageLayout { storage: parsed(items.first()?)?, layout: items.iter().filter_map(read_layout).collect() })
    };
    let subroutine = |items: &[Metadata]| {
        let [role, name, number, types @ ..] = items else { return None };
        let types = types.iter().map(parsed).collect::<Option<_>>()?;
        Some(Subroutine { role: parsed(role)?, name: parsed(name)?, types, number: parsed(number) })
    };
    Some(Header {
        subroutines: lists(&all(SUBROUTINES), subroutine)?,
        stage: parsed(stage)?,
        version: parsed(language.first()?)?,
        is_vulkan: language.contains(&word(VULKAN)),
        states_version: !language.contains(&word(NO_VERSION_LINE)),
        extensions: lists(&all(EXTENSIONS), extension)?,
        layouts: lists(&all(LAYOUT), layout)?,
        invariant_all: language.contains(&word(INVARIANT_ALL)),
        pragmas: lists(&all(PRAGMAS), |items| parsed(items.first()?))?,
        modes: language.iter().filter_map(parsed).collect(),
        intrinsics: read_intrinsics(module)?,
        forms: language.iter().filter_map(parsed).collect(),
        ceiling: language.iter().find_map(parsed),
    })
}
