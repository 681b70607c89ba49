//! The signature of an operation, written as in the GLSL specification: `genF(genF, out ivecN)`.
//!
//! | Word | Stands for |
//! | --- | --- |
//! | `genF`, `genI`, `genB` | a scalar or vector of floats, integers or bools, of any width |
//! | `genN`, `genS`, `genT` | one of any numbers, of numbers with a sign, or of anything |
//! | `vecN`, `ivecN`, ... | a scalar or vector of just that type |
//! | `scalar`, `mat`, `any` | a lane of the generic type, a matrix, any type |
//! | `...` | any further operands |

use strum::IntoEnumIterator;

use crate::{Scalar, Type};

#[derive(Clone, Copy, Debug)]
pub struct Prototype(pub &'static str);

/// A prototype with its generic words filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Overload {
    pub result: Type,
    pub inputs: Vec<Type>,
    pub outputs: Vec<Type>,
}

fn generic_admits(word: &str, scalar: Scalar) -> Option<bool> {
    Some(match word {
        _ if scalar == Scalar::BFloat && (word.starts_with("gen") || word == "mat") => false,
        "genF" => scalar.is_float(),
        "genI" => scalar.is_integer(),
        "genB" => scalar == Scalar::Bool,
        "genN" => scalar != Scalar::Bool,
        "genS" => scalar.is_float() || scalar.is_signed(),
        "genT" | "scalar" | "mat" => true,
        _ => return None,
    })
}

fn fill_in(word: &str, scalar: Scalar, lanes: u32) -> Option<Type> {
    match (word, word.strip_suffix('N')) {
        ("any" | "...", _) => None,
        ("genB", _) => Some(Type::Vector(Scalar::Bool, lanes)),
        ("scalar", _) => Some(Type::Vector(scalar, 1)),
        ("mat", _) => (generic_admits("genF", scalar)? && lanes > 1).then_some(Type::Matrix {
            scalar,
            columns: lanes,
            rows: lanes,
        }),
        _ if word.starts_with("gen") => generic_admits(word, scalar)?.then_some(Type::Vector(scalar, lanes)),
        (_, Some(stem)) => Some(Type::parse(&format!("{stem}2"), &|_| None)?.with_lanes(lanes)),
        _ => Type::parse(word, &|_| None),
    }
}

/// Operators also take matrices, and many functions a scalar for a vector, so shapes are not compared.
fn admits(word: &str, ty: &Type) -> bool {
    match ty.scalar().and_then(|scalar| generic_admits(word, scalar)) {
        Some(answer) => answer && (word != "mat" || ty.is_matrix()),
        // GL_AMD_gpu_shader_int16 gives `frexp` and `ldexp` narrow exponents.
        None if word == "ivecN" && ty.is_integer() && ty.scalar().is_some_and(|scalar| scalar.bits() == 16) => true,
        None => {
            fill_in(word, Scalar::Float, ty.lanes()).is_none_or(|wanted| wanted.with_sign(true) == ty.with_sign(true))
        }
    }
}

impl Prototype {
    fn words(self) -> (&'static str, impl Iterator<Item = &'static str> + Clone) {
        let (result, parameters) = self.0.trim_end_matches(')').split_once('(').expect("a prototype has parentheses");
        (result, parameters.split(", ").filter(|word| !word.is_empty()))
    }

    pub fn accepts(self, result: &Type, parameters: &[Type]) -> bool {
        let (returned, words) = self.words();
        let required = words.clone().filter(|&word| word != "...").count();
        let count_fits =
            if self.0.ends_with("...)") { parameters.len() >= required } else { parameters.len() == required };
        count_fits
            && admits(returned, result)
            && words.zip(parameters).all(|(word, ty)| admits(word.trim_start_matches("out "), ty))
    }

    /// Every way to fill in the generic words with one scalar type and one number of lanes.
    pub fn overloads(self) -> Vec<Overload> {
        self.overloads_where(|_, _| true)
    }

    /// Only with the scalar types and numbers of lanes that pass `is_wanted`.
    pub fn overloads_where(self, is_wanted: impl Fn(Scalar, u32) -> bool) -> Vec<Overload> {
        let (result, words) = self.words();
        let mut found = Vec::new();
        let all = Scalar::iter().flat_map(|scalar| (1..=4).map(move |lanes| (scalar, lanes)));
        for (scalar, lanes) in all.filter(|&(scalar, lanes)| is_wanted(scalar, lanes)) {
            let list = |is_output: bool| -> Option<Vec<Type>> {
                let chosen = words.clone().filter(|&word| word != "..." && word.starts_with("out ") == is_output);
                chosen.map(|word| fill_in(word.trim_start_matches("out "), scalar, lanes)).collect()
            };
            if let (Some(result), Some(inputs), Some(outputs)) =
                (fill_in(result, scalar, lanes), list(false), list(true))
            {
                let overload = Overload { result, inputs, outputs };
                if !found.contains(&overload) {
                    found.push(overload);
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prototype_turns_down_other_types_and_counts() {
        let (ldexp, vec2) = (Prototype("genF(genF, ivecN)"), Type::Vector(Scalar::Float, 2));
        assert!(ldexp.accepts(&vec2, &[vec2.clone(), Type::Vector(Scalar::Int, 2)]));
        assert!(!ldexp.accepts(&vec2, &[vec2.clone(), vec2.clone()]));
        assert!(!ldexp.accepts(&vec2, std::slice::from_ref(&vec2)));
        assert_eq!(ldexp.overloads().len(), 3 * 4);
    }
}
