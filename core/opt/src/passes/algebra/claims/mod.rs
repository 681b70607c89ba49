//! Holds each row of the tables to its [`Claim`]: the row alone rewrites each example that it matches, and both sides
//! are evaluated on ordinary and on extreme values.

mod evaluate;
mod examples;

use fastrand::Rng;
use lunargoo_driver::{Compiler, Emit, Options, Source, Stage};
use lunargoo_gla::{Pass, Shader};
use lunargoo_lang::{Literal, Op};

use self::evaluate::Inputs;
use super::{Claim, LAST_RULES, RULES, Rewriter, Rule, apply};
use crate::analysis::Term;
use crate::analysis::cost::Gpu;
use crate::passes::{FloatMode, Pipeline, Settings};

const TRIALS: usize = 600;
const FEW_UNITS: f32 = 8.0;

struct Example {
    text: &'static str,
    top: String,
    before: Shader,
}

impl Example {
    fn new(text: &'static str) -> Self {
        let (statements, value) = text.rsplit_once(';').unwrap_or(("", text));
        let source = format!("{} void main() {{ {statements}; o = vec4({value}); }}", examples::HEAD);
        let mut options = Options::default();
        options.emit = vec![Emit::Top];
        let translation = Compiler::new(options).compile(&[Source::new("x.frag", Stage::Fragment, source)]).unwrap();
        let top = translation.stages[0].text(Emit::Top).unwrap().to_owned();
        Self { text, before: rewritten(&top, &[], FloatMode::Relaxed).0, top }
    }

    fn all() -> Vec<Self> {
        examples::EXAMPLES.iter().copied().map(Self::new).collect()
    }

    fn has_any(&self, ops: &[Op]) -> bool {
        let mut terms = self.before.main().instructions().into_iter().filter_map(|i| Term::of(&self.before, i));
        terms.any(|term| ops.contains(&term.op))
    }
}

/// The shader as the rules first see it, and then with `rules` applied. The flag says whether one of them matched.
fn rewritten(top: &str, rules: &[Rule], float: FloatMode) -> (Shader, bool) {
    let shader = Shader::parse(top).unwrap();
    // With no preamble, no rule waits for its uniforms to be multiplied by the driver.
    let (target, settings) = (shader.target(), Settings { float, gpus: vec![Gpu::Amd], ..Settings::default() });
    let pipeline = Pipeline::new(&shader, target.capabilities(), &settings);
    pipeline.prepare().unwrap();
    pipeline.0.llvm(&[Pass::SimplifyCfg, Pass::EarlyCse, Pass::InstCombine, Pass::Adce]);
    let rewriter = Rewriter::new(&pipeline.0, shader.main());
    apply(&rewriter, rules);
    let has_matched = rewriter.finish();
    drop(rewriter);
    drop(pipeline);
    (shader, has_matched)
}

fn draw(rng: &mut Rng, claim: Claim) -> Inputs {
    let is_extreme = claim != Claim::RealNumbers && rng.bool();
    let scale = 10f32.powi(rng.i32(-37..=37));
    let float = |rng: &mut Rng| {
        let size = match rng.u8(..8) {
            _ if !is_extreme => rng.f32() * 2.0,
            0 => 0.0,
            1 => rng.u8(..5).into(),
            2 => rng.f32(),
            3 if claim == Claim::SameBits => [f32::NAN, f32::INFINITY, f32::MAX][rng.usize(..3)],
            3 | 4 => (1.0 + rng.f32()) * 10f32.powi(rng.i32(-37..=37)),
            _ => (1.0 + rng.f32()) * scale,
        };
        Literal::Float(if rng.bool() { size } else { -size }.into())
    };
    let floats = examples::FLOATS.iter().map(|&(name, size)| (name, (0..size).map(|_| float(rng)).collect()));
    let mut inputs: Inputs = floats.collect();
    inputs.extend(["i", "j"].map(|name| (name, vec![Literal::Int((rng.i32(..) >> rng.u8(..32)).into())])));
    inputs
}

fn holds(claim: Claim, before: f32, after: f32) -> bool {
    let error = (after - before).abs();
    match claim {
        Claim::SameBits => before.to_bits() == after.to_bits() || (before.is_nan() && after.is_nan()),
        _ if !before.is_finite() => true,
        Claim::SameNumber => error == 0.0,
        // GPUs flush what is smaller to zero.
        Claim::Rounding => error <= (before.abs() * f32::EPSILON * FEW_UNITS).max(f32::MIN_POSITIVE),
        Claim::RealNumbers => error <= 1e-4 * before.abs().max(1.0),
    }
}

/// How `rule` breaks `claim` in each example that it matches, if it does.
fn check(rule: &Rule, claim: Claim, examples: &[Example]) -> Vec<Option<String>> {
    let float = if rule.claim == Claim::RealNumbers { FloatMode::Fast } else { FloatMode::Relaxed };
    let of_example = |Example { text, top, before }: &Example| {
        let (after, true) = rewritten(top, std::slice::from_ref(rule), float) else { return None };
        let mut rng = Rng::with_seed(1);
        Some((0..TRIALS).find_map(|_| {
            let inputs = draw(&mut rng, claim);
            let [old, new] = [before, &after].map(|shader| evaluate::run(shader, &inputs));
            let agrees = old.iter().zip(&new).all(|(old, new)| holds(claim, old.float() as f32, new.float() as f32));
            let used = inputs.iter().filter(|(name, _)| text.split(|c: char| !c.is_alphabetic()).any(|x| x == **name));
            (!agrees).then(|| format!("`{text}` gave {old:?}, and now {new:?}, for {:?}", Vec::from_iter(used)))
        }))
    };
    examples.iter().filter(|example| example.has_any(rule.ops)).filter_map(of_example).collect()
}

#[test]
fn each_rule_keeps_its_claim() {
    let examples = Example::all();
    let mut faults = Vec::new();
    for (row, rule) in RULES.iter().chain(LAST_RULES).enumerate() {
        let mut results = check(rule, rule.claim, &examples);
        if results.is_empty() {
            results.push(Some("no example matches".to_owned()));
        }
        let describe = |fault: String| format!("row {row}, {:?} for {:?}: {fault}", rule.claim, rule.ops);
        faults.extend(results.into_iter().flatten().map(describe));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_claim_that_is_too_strong_is_found() {
    use crate::passes::Optimisation::{Divisions, MatrixChains};
    let examples = Example::all();
    for (name, op, claim) in
        [(MatrixChains, Op::MatrixProduct, Claim::Rounding), (Divisions, Op::Divide, Claim::SameBits)]
    {
        let rule = RULES.iter().find(|rule| rule.name == name && rule.ops == [op]).unwrap();
        assert!(check(rule, claim, &examples).iter().any(Option::is_some), "{name:?}");
    }
}
