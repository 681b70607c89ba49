//! Each folded value is what llvmpipe computes at run time from a buffer.
//!
//! llvmpipe's GLSL has no 8-bit or 16-bit types. For those it computes in 32 bits, and the result is
//! narrowed here, which for the rows that are run gives the same.

mod accuracy;
mod known;
mod operands;

use fastrand::Rng;
use lunargoo_gl::{Api, Buffer, Job, Stage, Work};
use lunargoo_lang::{Constant, Literal, Op, Overload, Scalar, Type};
use tera::Context;

use crate::harness::{LLVMPIPE, check_all, keep, render, seeds};
use crate::signatures::{NATIVE, signatures, spell, types};

const SAMPLES: usize = 64;
const CALLS_IN_A_SHADER: usize = 48;
/// A sample has a slot for each scalar of two `mat4`. Its results overwrite its operands.
const SLOTS: usize = 32;

struct Call {
    op: Op,
    overload: Overload,
}

struct Sample {
    operands: Vec<Constant>,
    folded: Constant,
}

impl Call {
    fn results(&self) -> Vec<Type> {
        [&self.overload.result]
            .into_iter()
            .filter(|&ty| *ty != Type::Void)
            .chain(&self.overload.outputs)
            .cloned()
            .collect()
    }

    /// Operands for which the folder gives a value that GLSL promises.
    fn sample(&self, rng: &mut Rng) -> Result<Sample, String> {
        let fold = self.op.info().fold.expect("only rows that fold are run");
        let attempt = |_| {
            let operands = operands::choose(self.op, &self.overload, rng);
            let results = self.results();
            let ty = if let [only] = &results[..] { only.clone() } else { Type::Tuple(results.into()) };
            let folded = fold.apply(&ty, &operands)?;
            let is_usable =
                accuracy::is_promised(self.op, &operands, &folded) && !accuracy::is_driver_fault(self.op, &operands);
            is_usable.then_some(Sample { operands, folded })
        };
        (0..2000).find_map(attempt).ok_or_else(|| format!("{:?} never folds as {:?}", self.op, self.overload))
    }

    /// Reads the template's `x0`, `x1` and so on, and writes `y0`, `y1` and so on.
    fn statement(&self) -> String {
        let (mut inputs, mut outputs) = ((0..).map(|slot| format!("x{slot}")), (0..).map(|slot| format!("y{slot}")));
        let mut arguments = Vec::new();
        for ty in self.overload.inputs.iter().map(widened) {
            let load = |slot| format!("load_{}({slot})", scalar_name(&ty));
            let scalars: Vec<String> = inputs.by_ref().take(ty.size() as usize).map(load).collect();
            arguments.push(format!("{ty}({})", scalars.join(", ")));
        }
        let (mut declarations, mut stores) = (String::new(), String::new());
        for (index, ty) in self.results().iter().map(widened).enumerate() {
            declarations += &format!("{ty} r{index}; ");
            for (at, slot) in (0..ty.size()).zip(&mut outputs) {
                let path = match ty {
                    Type::Matrix { rows, .. } => format!("[{}][{}]", at / u64::from(rows), at % u64::from(rows)),
                    _ if ty.is_scalar() => String::new(),
                    _ => format!("[{at}]"),
                };
                stores += &format!(" {slot} = store_{}(r{index}{path});", scalar_name(&ty));
            }
        }
        let returned = usize::from(self.overload.result != Type::Void);
        arguments.extend((returned..self.results().len()).map(|index| format!("r{index}")));
        let wide = Overload { result: widened(&self.overload.result), ..self.overload.clone() };
        format!("{{ {declarations}{}{};{stores} }}", ["", "r0 = "][returned], spell(self.op, &wide, &arguments))
    }

    fn judge(&self, sample: &Sample, words: &[u32]) -> Option<String> {
        let slots = words.chunks(2).map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32);
        let scalars: Vec<Scalar> = self.results().iter().flat_map(|ty| (0..ty.size()).map(|_| scalar(ty))).collect();
        let computed: Vec<Literal> = scalars.iter().zip(slots).map(|(&scalar, slot)| decode(slot, scalar)).collect();
        let agrees = |at: usize| {
            accuracy::agrees(self.op, &sample.operands, at, scalars[at], sample.folded.scalars[at], computed[at])
        };
        (!(0..scalars.len()).all(agrees)).then(|| {
            let operands: Vec<String> = sample.operands.iter().map(|x| format!("{}{:?}", x.ty, x.scalars)).collect();
            let (name, folded) = (self.op.info().name, &sample.folded.scalars);
            format!("{name}({}) folds to {folded:?}, but llvmpipe gives {computed:?}", operands.join(", "))
        })
    }
}

fn scalar(ty: &Type) -> Scalar {
    ty.scalar().expect("operands and results are numbers or bools")
}

fn scalar_name(ty: &Type) -> &'static str {
    scalar(ty).into()
}

fn widened(ty: &Type) -> Type {
    match ty.scalar() {
        Some(Scalar::Half) => ty.with_scalar(Scalar::Float),
        Some(scalar) if !NATIVE.contains(&scalar) => ty.with_scalar(Scalar::Int.with_sign(scalar.is_signed())),
        _ => ty.clone(),
    }
}

fn encode(value: Literal, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Double => value.float().to_bits(),
        Scalar::Half | Scalar::Float => (value.float() as f32).to_bits().into(),
        _ => value.int() as u64,
    }
}

fn decode(slot: u64, scalar: Scalar) -> Literal {
    let wide = match scalar {
        Scalar::Double => Literal::Float(f64::from_bits(slot)),
        Scalar::Half | Scalar::Float => Literal::Float(f32::from_bits(slot as u32).into()),
        _ => Literal::Int(slot.into()),
    };
    wide.to(scalar)
}

fn run(calls: &[Call], seed: u64) -> Result<(), String> {
    let mut context = Context::new();
    context.insert("statements", &calls.iter().map(Call::statement).collect::<Vec<_>>());
    context.insert("samples", &SAMPLES);
    context.insert("slots", &SLOTS);
    let text = render(include_str!("../templates/folding.comp"), &context);

    let mut rng = Rng::with_seed(seed);
    let each = calls.iter().flat_map(|call| [call; SAMPLES]);
    let samples: Vec<Sample> = each.map(|call| call.sample(&mut rng)).collect::<Result<_, _>>()?;
    let mut words = vec![0; samples.len() * SLOTS * 2];
    for (sample, words) in samples.iter().zip(words.chunks_mut(SLOTS * 2)) {
        let slots = sample.operands.iter().flat_map(|x| x.scalars.iter().map(|&lane| encode(lane, scalar(&x.ty))));
        slots
            .zip(words.chunks_mut(2))
            .for_each(|(slot, pair)| pair.copy_from_slice(&[slot as u32, (slot >> 32) as u32]));
    }
    let mut job = Job::new(Api::Desktop, vec![(Stage::Compute, text)], Work::Dispatch(calls.len() as u32));
    job.buffers.push(Buffer::storage(0, words));

    let blame = |error| format!("{}: {error}", keep(&format!("folding {:?}", calls[0].op), &job));
    let outcome = LLVMPIPE.run(&job).map_err(blame)?;
    let judged: Vec<_> = samples.iter().zip(outcome.buffers[0].chunks(SLOTS * 2)).collect();
    let first_fault =
        |(call, own): (&Call, &[(&Sample, &[u32])])| own.iter().find_map(|(sample, words)| call.judge(sample, words));
    let faults: Vec<String> = calls.iter().zip(judged.chunks(SAMPLES)).filter_map(first_fault).collect();
    if faults.is_empty() { Ok(()) } else { Err(format!("with seed {seed}:\n{}", faults.join("\n"))) }
}

fn all_calls() -> Vec<Call> {
    let mut calls = Vec::new();
    for &op in Op::ALL.iter().filter(|&&op| op.info().fold.is_some() && !known::is_listed(op)) {
        let mut overloads = signatures(op);
        // Lanes are independent of the scalar type, so every count is tried only with 32 bits.
        let is_plain = |ty: &Type| ty.scalar().is_none_or(|scalar| matches!(scalar.bits(), 1 | 32));
        let has_choice = overloads.len() > 1;
        overloads.retain(|overload| {
            !has_choice || types(overload).all(is_plain) || types(overload).all(|ty| ty.lanes() % 2 == 1)
        });
        assert!(!overloads.is_empty(), "{op:?} has no call to run: give it signatures, or known values");
        calls.extend(overloads.into_iter().map(|overload| Call { op, overload }));
    }
    calls
}

#[test]
fn folded_values_are_what_llvmpipe_computes() {
    // Threads cannot share types, so each lists the calls for itself, and takes every other batch.
    check_all(&[0, 1], |&half| {
        let calls = all_calls();
        let batches = calls.chunks(CALLS_IN_A_SHADER).skip(half).step_by(2);
        let faults: Vec<String> =
            batches.filter_map(|batch| seeds(1).into_iter().find_map(|seed| run(batch, seed).err())).collect();
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
    });
}
