//! A back end for a machine that has only scalar registers, and few instructions.
//!
//! ```sh
//! cargo run --example scalar_listing samples/lighting.frag
//! ```

use std::collections::HashMap;
use std::error::Error;

use lunargoo::backend::{BackEnd, Expression, ExpressionKind, Length, Literal, Refusal, Shader, Statement, Type};
use lunargoo::backend::{Variable, VariableId, Wishes};
use lunargoo::{Compiler, Source, Stage};

const LACKED: [&str; 8] = ["clamp", "exp", "log", "mix", "mod", "pow", "smoothstep", "tan"];

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: scalar_listing SHADER")?;
    let stage = Stage::from_path(&path).ok_or("the name of the shader does not say its stage")?;
    print!("{}", listing(Source::new(&path, stage, std::fs::read(&path)?))?);
    Ok(())
}

pub fn listing(source: Source) -> Result<String, lunargoo::Error> {
    Ok(Compiler::default().compile_with(&[source], &mut Listing::default())?.stages.remove(0).1)
}

#[derive(Default)]
struct Listing {
    text: String,
    registers: usize,
    names: HashMap<VariableId, String>,
}

impl BackEnd for Listing {
    type Output = String;

    fn wishes(&self) -> Wishes {
        let mut wishes = Wishes::default();
        wishes.scalar_form = true;
        wishes.hoist_discards = true;
        wishes.decomposed = LACKED.map(String::from).into();
        wishes
    }

    fn write(&mut self, shader: Shader<'_>) -> Result<String, Refusal> {
        let globals = shader.globals().filter_map(|global| Some((global.id(), global.name()?.to_owned())));
        self.names = globals.collect();
        for global in shader.globals() {
            global.initialiser().map_or(Ok(()), |value| self.initialise(global, value))?;
        }
        for function in shader.functions() {
            let parameters: Vec<String> = function.parameters().map(|parameter| self.name(parameter)).collect();
            self.text += &format!("{}{}({}):\n", function.name(), function.index(), parameters.join(", "));
            self.statements(&function.body())?;
        }
        Ok(std::mem::take(&mut self.text))
    }
}

impl Listing {
    fn emit(&mut self, instruction: &str, operands: &[String]) {
        self.text += format!("    {instruction} {}", operands.join(", ")).trim_end();
        self.text.push('\n');
    }

    fn name(&mut self, variable: Variable<'_>) -> String {
        let fresh = format!("{}%{}", variable.name().unwrap_or("v"), self.names.len());
        self.names.entry(variable.id()).or_insert(fresh).clone()
    }

    fn compute(&mut self, instruction: &str, count: usize, operands: &[String]) -> Vec<String> {
        let results: Vec<String> =
            (self.registers..self.registers + count).map(|number| format!("r{number}")).collect();
        self.registers += count;
        self.emit(instruction, &[&results, operands].concat());
        results
    }

    fn initialise(&mut self, variable: Variable<'_>, value: Expression<'_>) -> Result<(), Refusal> {
        let targets = scalars(self.name(variable), variable.ty())?;
        self.assign(targets, value)
    }

    fn assign(&mut self, targets: Vec<String>, value: Expression<'_>) -> Result<(), Refusal> {
        let mut values = self.value(value)?;
        // As in `v = v.yx`, one move may overwrite what a later one reads.
        if values.iter().skip(1).any(|value| targets.contains(value)) {
            values = values.into_iter().flat_map(|value| self.compute("move", 1, &[value])).collect();
        }
        targets.into_iter().zip(values).for_each(|(target, value)| self.emit("move", &[target, value]));
        Ok(())
    }

    /// An instruction, and then the statements that it opens.
    fn part(&mut self, instruction: &str, operands: &[Expression<'_>], list: &[Statement<'_>]) -> Result<(), Refusal> {
        let operands = self.values(operands)?;
        self.emit(instruction, &operands);
        self.statements(list)
    }

    fn statements(&mut self, list: &[Statement<'_>]) -> Result<(), Refusal> {
        list.iter().try_for_each(|statement| match statement {
            Statement::Declare { variable, value, .. } => {
                value.map_or(Ok(()), |value| self.initialise(*variable, value))
            }
            Statement::Assign { target, value, .. } => self.value(*target).and_then(|to| self.assign(to, *value)),
            Statement::Evaluate(value) => self.value(*value).map(drop),
            Statement::If { condition, then, otherwise, .. } => {
                self.part("if", &[*condition], then)?;
                if !otherwise.is_empty() {
                    self.part("else", &[], otherwise)?;
                }
                self.part("endif", &[], &[])
            }
            Statement::Loop { start, test, step, body, tests_last, .. } => {
                self.statements(start)?;
                self.emit("loop", &[]);
                test.iter().filter(|_| !tests_last).try_for_each(|&test| self.part("while", &[test], &[]))?;
                self.statements(body)?;
                self.part("next", &[], step)?;
                test.iter().filter(|_| *tests_last).try_for_each(|&test| self.part("while", &[test], &[]))?;
                self.part("endloop", &[], &[])
            }
            Statement::Break => self.part("break", &[], &[]),
            Statement::Continue => self.part("continue", &[], &[]),
            Statement::Return(value) => self.part("return", value.as_slice(), &[]),
            _ => Err(Refusal::new("the machine has no `switch`").at_name("switch")),
        })
    }

    fn values(&mut self, list: &[Expression<'_>]) -> Result<Vec<String>, Refusal> {
        Ok(list.iter().map(|&value| self.value(value)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// A register, a number or a place in memory for each scalar of it.
    fn value(&mut self, expression: Expression<'_>) -> Result<Vec<String>, Refusal> {
        let count = scalars(String::new(), expression.ty())?.len();
        Ok(match expression.kind() {
            ExpressionKind::Constant(literals) => literals.into_iter().map(number).collect(),
            ExpressionKind::Swizzle { of, lanes, .. } => {
                let whole = self.value(of)?;
                lanes.iter().map(|&lane| whole[lane as usize].clone()).collect()
            }
            ExpressionKind::Construct(operands) => {
                let mut values = Vec::new();
                for operand in operands {
                    let parts = self.value(operand)?;
                    match (operand.ty(), expression.ty()) {
                        (Type::Matrix { .. }, Type::Matrix { .. }) => {
                            return Err(Refusal::new("a matrix changes its shape"));
                        }
                        (
                            Type::Scalar(from) | Type::Vector { scalar: from, .. },
                            Type::Scalar(to) | Type::Vector { scalar: to, .. },
                        ) if from != to => {
                            let instruction = format!("convert.{to:?}.{from:?}").to_lowercase();
                            values.extend(parts.into_iter().flat_map(|part| self.compute(&instruction, 1, &[part])));
                        }
                        _ => values.extend(parts),
                    }
                }
                values.into_iter().cycle().take(count).collect()
            }
            ExpressionKind::Operation { name, operands, .. } => {
                let operands = self.values(&operands)?;
                self.compute(name, count, &operands)
            }
            ExpressionKind::Call { function, arguments, .. } => {
                let arguments = self.values(&arguments)?;
                self.compute(&format!("call {}{}", function.name(), function.index()), count, &arguments)
            }
            _ => scalars(self.address(expression)?, expression.ty())?,
        })
    }

    fn address(&mut self, expression: Expression<'_>) -> Result<String, Refusal> {
        match expression.kind() {
            ExpressionKind::Variable(variable) => Ok(self.name(variable)),
            ExpressionKind::Member { of, index, .. } => Ok(format!("{}[{index}]", self.address(of)?)),
            ExpressionKind::Index { of, index, .. } => Ok(format!("{}[{}]", self.address(of)?, self.value(index)?[0])),
            _ => Err(Refusal::new("the machine can index only what is in memory")),
        }
    }
}

/// The address of each scalar in what lies at `address`.
fn scalars(address: String, ty: Type<'_>) -> Result<Vec<String>, Refusal> {
    let parts: Vec<Type<'_>> = match ty {
        Type::Void => Vec::new(),
        Type::Scalar(_) | Type::Handle(_) => return Ok(vec![address]),
        Type::Vector { scalar, lanes, .. } => vec![Type::Scalar(scalar); lanes as usize],
        Type::Matrix { columns, rows, .. } => {
            return Ok((0..columns * rows).map(|at| format!("{address}[{}][{}]", at / rows, at % rows)).collect());
        }
        Type::Struct(fields) => fields.members().map(|member| member.ty()).collect(),
        Type::Array(array) => match array.length() {
            Length::Fixed(length) => vec![array.element(); length as usize],
            _ => return Err(Refusal::new("the machine must know the length of an array")),
        },
        _ => return Err(Refusal::new(format!("the machine has no type for {ty:?}"))),
    };
    let parts = parts.into_iter().enumerate().map(|(index, part)| scalars(format!("{address}[{index}]"), part));
    Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
}

fn number(literal: Literal) -> String {
    match literal {
        Literal::Bool(value) => value.to_string(),
        Literal::Int(value) => value.to_string(),
        Literal::Float(value) => format!("{value:?}"),
        other => format!("{other:?}"),
    }
}
