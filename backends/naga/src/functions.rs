//! Functions, calls, and the entry point.

use lunargoo_lang::{BuiltIn, Direction, Language, LayoutName, Op, Resource, Result, Stage, Storage, Type};
use lunargoo_transform::uses::{each_written, written_globals};
use lunargoo_tree::{Expr, Function, Kind};
use naga::{AddressSpace, Expression, FunctionArgument, FunctionResult, ShaderStage, Statement, TypeInner};

use crate::Writer;
use crate::body::Body;
use crate::constants::is_literal;
use crate::slots::work_group_size;
use crate::values::{Home, Place, Value};

impl Writer<'_> {
    pub fn write_functions(&mut self) -> Result<()> {
        let (main, others) = self.tree.functions.split_last().expect("there is a `main`");
        for function in others {
            self.begin(function);
            self.parameters(function)?;
            self.function_body(&function.body)?;
            let (written, span) = (self.end(self.own_name(&function.signature.name)), self.span());
            self.functions.push(self.module.functions.append(written, span));
        }
        self.begin(main);
        self.receive_inputs()?;
        self.declare_outputs()?;
        self.give_first_values()?;
        self.function_body(&main.body)?;
        let (stage, workgroup_size) = match self.stage() {
            Stage::Vertex => (ShaderStage::Vertex, [0; 3]),
            Stage::Fragment => (ShaderStage::Fragment, [0; 3]),
            _ => (ShaderStage::Compute, work_group_size(self.tree)),
        };
        let entry_point = naga::EntryPoint {
            name: "main".into(),
            stage,
            early_depth_test: self.early_tests()?,
            workgroup_size,
            workgroup_size_overrides: None,
            function: self.end(Some("main".into())),
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        };
        self.module.entry_points.push(entry_point);
        Ok(())
    }

    fn begin(&mut self, function: &Function) {
        let mut is_assigned = vec![false; function.locals.len()];
        each_written(self.tree, function, &mut |place| {
            if let Kind::Local(local) = place.root().kind {
                is_assigned[local] = true;
            }
        });
        let names = function.locals.iter().map(|local| self.own_name(local.name.as_deref()?)).collect();
        self.body = Body { locals: vec![None; is_assigned.len()], is_assigned, names, ..Body::default() };
        self.is_at(&function.signature.name);
    }

    fn end(&mut self, name: Option<String>) -> naga::Function {
        let Body { function, block, .. } = std::mem::take(&mut self.body);
        naga::Function { name, body: block, ..function }
    }

    pub fn parameter(&mut self, argument: FunctionArgument) -> naga::Handle<Expression> {
        self.body.function.arguments.push(argument);
        self.add(Expression::FunctionArgument(self.body.function.arguments.len() as u32 - 1))
    }

    fn parameters(&mut self, function: &Function) -> Result<()> {
        for (local, own) in function.signature.parameters.iter().enumerate() {
            let (name, mut ty) = (self.own_name(&own.name), self.ty(&own.ty)?);
            if own.direction != Direction::In {
                ty = self.add_type(None, TypeInner::Pointer { base: ty, space: AddressSpace::Function });
            }
            let handle = self.parameter(FunctionArgument { name: name.clone(), ty, binding: None });
            let value = Value { handle, ty: own.ty.clone() };
            self.body.locals[local] = Some(match own.direction {
                Direction::In if !self.body.is_assigned[local] => Home::Value(value),
                Direction::In => {
                    let copy = self.variable(name, &own.ty)?;
                    self.store(&copy, &value)?;
                    Home::Place(copy)
                }
                _ => Home::Place(Place::plain(handle, &own.ty)),
            });
        }
        if function.signature.result != Type::Void {
            let ty = self.ty(&function.signature.result)?;
            self.body.function.result = Some(FunctionResult { ty, binding: None });
            self.body.result = Some(function.signature.result.clone());
        }
        Ok(())
    }

    /// Those that a declaration could not give.
    fn give_first_values(&mut self) -> Result<()> {
        for (index, global) in self.tree.globals.iter().enumerate() {
            let Some(value) = global.initializer.as_ref().filter(|_| global.variable.storage != Storage::Shared) else {
                continue;
            };
            match self.globals[index] {
                Some(Home::Global(..)) if is_literal(value) => {}
                Some(Home::Global(..) | Home::Place(_)) => {
                    let (value, place) = (self.constant(value)?, self.place(&self.tree.global(index))?);
                    self.store(&place, &value)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// It is the one mode of a stage that can be said, and the others are refused.
    fn early_tests(&mut self) -> Result<Option<naga::EarlyDepthTest>> {
        let tree = self.tree;
        if tree.header.intrinsics != Default::default() {
            self.is_at("spirv_execution_mode");
            return self.lacks("float controls or other intrinsics of SPIR-V");
        }
        let mut is_early = false;
        for entry in tree.header.layouts.iter().flat_map(|declared| &declared.layout) {
            self.is_at(entry.name.word());
            match entry.name {
                LayoutName::EarlyFragmentTests => is_early = true,
                name if (LayoutName::LocalSizeX..=LayoutName::LocalSizeZId).contains(&name) => {}
                // These only let a driver do less.
                name if (LayoutName::DepthAny..=LayoutName::DepthUnchanged).contains(&name) => {}
                name => return self.cannot_write(&format!("`{name}`")),
            }
        }
        if !is_early || self.language != Language::Wgsl {
            return Ok(is_early.then_some(naga::EarlyDepthTest::Force));
        }
        // When the tests run makes no difference to a shader that only gives colours.
        let mut matters = tree.variables().zip(written_globals(tree)).any(|(variable, is_written)| {
            is_written
                && (Resource::of(variable).is_some()
                    || variable.is(BuiltIn::FragDepth)
                    || variable.is(BuiltIn::SampleMask))
        });
        tree.walk_expressions(&mut |expr| {
            matters |= matches!(expr.op(), Some(Op::Discard | Op::Terminate | Op::Demote))
        });
        self.is_at(LayoutName::EarlyFragmentTests.word());
        if matters { self.lacks("`early_fragment_tests`") } else { Ok(None) }
    }

    /// GLSL copies parameters out when the call ends. A pointer does the same only if nothing else can reach its variable.
    pub fn call(&mut self, callee: usize, call: &Expr) -> Result<Option<Value>> {
        let (mut arguments, mut copies) = (Vec::new(), Vec::new());
        for (own, operand) in self.tree.functions[callee].signature.parameters.iter().zip(&call.operands) {
            if own.direction == Direction::In {
                arguments.push(self.expression(operand)?.handle);
                continue;
            }
            let place = self.place(operand)?;
            let is_alone = call.operands.iter().filter(|other| other.mentions(&operand.kind)).count() == 1;
            if matches!(operand.kind, Kind::Local(_)) && is_alone {
                arguments.push(place.pointer);
                continue;
            }
            let copy = self.variable(self.own_name(&own.name), &own.ty)?;
            if own.direction == Direction::InOut {
                let value = self.load(&place)?;
                self.store(&copy, &value)?;
            }
            arguments.push(copy.pointer);
            copies.push((place, copy));
        }
        let function = self.functions[callee];
        let result = (call.ty != Type::Void).then(|| self.reserve(Expression::CallResult(function)));
        self.push(Statement::Call { function, arguments, result });
        for (place, copy) in copies {
            let value = self.load(&copy)?;
            self.store(&place, &value)?;
        }
        Ok(result.map(|handle| Value { handle, ty: call.ty.clone() }))
    }
}
