//! Control flow, and all else that has side effects.

use super::places::Access;
use super::types::{BOOL, INT, Type};
use super::{Function, Generator, Position};
use crate::Scalar;

const MAX_DEPTH: usize = 7;
/// llvmpipe ends every loop once a shader has made 65,535 trips in all.
const MAX_TRIPS: u32 = 40;
const MAX_CALL_COST: u32 = 1000;

impl Generator {
    pub(super) fn statement(&mut self) {
        self.statements_left = self.statements_left.saturating_sub(1);
        self.current.cost += self.position.trips;
        let can_nest = self.position.depth < MAX_DEPTH && self.statements_left > 0;
        match self.rng.u8(..20) {
            0..=3 if can_nest => self.selection(),
            4..=6 if can_nest && self.position.trips < MAX_TRIPS => self.repetition(),
            7 | 8 if can_nest && !self.is_old() => self.switch(),
            9 | 10 if self.position.can_break => {
                let condition = self.condition(1);
                self.line(format!("if ({condition}) {{"));
                self.block(0, true);
                self.line("}");
            }
            11 => self.declaration(),
            12 | 13 => self.call_statement(),
            14 => {
                let condition = self.condition(2);
                self.line(format!("if ({condition}) trace = mixed(trace, 1);"));
            }
            15 if self.one_in(2) && self.position.trips < MAX_TRIPS => self.loop_sum(),
            _ => self.assignment(),
        }
    }

    pub(super) fn declaration(&mut self) {
        let (ty, name) = (self.any_type(), self.name("v"));
        let value = self.stored(ty, 2);
        self.line(format!("{ty} {name} = {value};"));
        self.bring_into_scope(&name, ty, true);
    }

    fn assignment(&mut self) {
        let ty = self.any_type();
        let Some(place) = self.place(ty, Access::Write) else { return self.declaration() };
        let operator = match ty {
            Type::Vector(Scalar::Int | Scalar::Uint, _) if !self.is_old() => {
                self.pick(&["", "", "+", "-", "*", "^", "|"])
            }
            _ => "",
        };
        let depth = self.rng.u32(..4);
        let value = self.stored(ty, depth);
        self.line(format!("{place} {operator}= {value};"));
    }

    /// Hashes the variables from this one on.
    pub(super) fn observe_from(&mut self, first: usize) {
        let variables = self.variables[first..].iter().filter(|variable| variable.is_writable);
        let scalars: Vec<_> = variables.flat_map(|variable| variable.ty.scalars(&variable.name)).collect();
        for (scalar, _) in scalars {
            self.line(format!("trace = mixed(trace, int({scalar}));"));
        }
    }

    fn block(&mut self, statements: u8, ends_in_jump: bool) {
        let outer = self.variables.len();
        self.position.depth += 1;
        // Blocks with no mark can be merged or flattened.
        if self.one_in(2) {
            let mark = self.expression(INT, 0);
            self.names += 1;
            self.line(format!("trace = mixed(trace, {mark} + {});", self.names));
        }
        for _ in 0..statements {
            self.statement();
        }
        self.observe_from(outer);
        if ends_in_jump {
            self.jump();
        }
        self.position.depth -= 1;
        self.variables.truncate(outer);
    }

    fn body(&mut self, jumps_one_in: u32) {
        let statements = if self.statements_left == 0 { 1 } else { self.rng.u8(1..4) };
        let ends_in_jump =
            self.one_in(jumps_one_in) && (self.position.can_break || self.current.name != "main" || self.one_in(3));
        self.block(statements, ends_in_jump);
    }

    fn jump(&mut self) {
        match self.rng.u8(..7) {
            0..=2 if self.position.can_continue => self.line("continue;"),
            0..=5 if self.position.can_break => self.line("break;"),
            _ if self.is_old() && !self.current.is_pure && self.one_in(4) => self.line("discard;"),
            _ => self.leave(),
        }
    }

    pub(super) fn leave(&mut self) {
        let line = match self.current.result {
            Some(ty) if self.current.is_pure => format!("return mixed(trace, {}) / 8;", self.expression(ty, 1)),
            Some(ty) => format!("return {};", self.stored(ty, 1)),
            None if self.current.name == "main" => "finish(); return;".to_owned(),
            None => "return;".to_owned(),
        };
        self.line(line);
    }

    fn selection(&mut self) {
        let condition = self.condition(2);
        self.line(format!("if ({condition}) {{"));
        self.body(4);
        while self.one_in(5) {
            let condition = self.condition(1);
            self.line(format!("}} else if ({condition}) {{"));
            self.body(4);
        }
        if self.one_in(2) {
            self.line("} else {");
            self.body(6);
        }
        self.line("}");
    }

    fn repetition(&mut self) {
        let (i, trips, outer, scope) = (self.name("i"), self.rng.u32(1..=4), self.position, self.variables.len());
        let (mut counter, mut close) = (i.clone(), "}".to_owned());
        let open = match self.rng.u8(..if self.is_old() { 3 } else { 10 }) {
            0 => format!("for (int {i} = 0; {i} < {trips}; {i}++) {{"),
            1 => format!("for (int {i} = {}; {i} > 0; {i} -= 2) {{", trips * 2),
            2 => {
                counter = format!("int({i} * 2.0)");
                format!("for (float {i} = 0.5; {i} <= {:?}; {i} += 0.5) {{", f64::from(trips) / 2.0)
            }
            3 => format!("for (int {i} = 0; {i} < min({}, {trips}); ++{i}) {{", self.expression(INT, 1)),
            4 => format!("for (int {i} = {} & 3; {i} < {trips}; {i}++, trace++) {{", self.expression(INT, 1)),
            5 => format!("for (int {i} = 0; {i} < {trips} && {}; {i}++) {{", self.condition(1)),
            6 => format!("int {i} = 0; while ({i}++ < {trips} && {}) {{", self.condition(1)),
            7 => format!("int {i} = 0; while (true) {{ if (++{i} > {trips}) break;"),
            _ => {
                close = format!("}} while ({i} < {trips} && {});", self.condition(1));
                format!("int {i} = 0; do {{ {i}++;")
            }
        };
        // A counter that is declared outside the loop can be read after it.
        let outlives = open.starts_with("int");
        self.line(open);
        self.bring_into_scope(&counter, INT, false);
        self.position =
            Position { trips: outer.trips * trips, can_break: true, can_continue: true, is_in_switch: false, ..outer };
        self.body(12);
        self.position = outer;
        self.variables.truncate(scope + usize::from(outlives));
        self.line(close);
    }

    fn switch(&mut self) {
        let (selector, outer) = (self.expression(INT, 1), self.position);
        let mask = self.pick(&[" & 7", " & 3", ""]);
        self.line(format!("switch ({selector}{mask}) {{"));
        let mut labels: Vec<String> = (-1..6).map(|value| format!("case {value}:")).collect();
        self.rng.shuffle(&mut labels);
        labels.truncate(self.rng.usize(1..5));
        if !self.one_in(3) {
            labels.insert(self.rng.usize(..=labels.len()), "default:".to_owned());
        }
        // Mesa 22 takes a `continue` inside two switches for a `break` out of the outer one.
        let can_continue = outer.can_continue && !outer.is_in_switch;
        self.position = Position { can_break: true, can_continue, is_in_switch: true, ..outer };
        while let Some(label) = labels.pop() {
            if !labels.is_empty() && self.one_in(4) {
                self.line(label);
                continue;
            }
            self.line(format!("{label} {{"));
            // glslang takes an empty block after the last label for no statement at all.
            let (statements, ends_in_jump) = (self.rng.u8(u8::from(labels.is_empty())..3), self.one_in(5));
            self.block(statements, ends_in_jump);
            let falls_through = ends_in_jump || self.one_in(3);
            self.line(if falls_through { "}" } else { "} break;" });
        }
        self.position = outer;
        self.line("}");
    }

    /// A bool that may have side effects.
    fn condition(&mut self, depth: u32) -> String {
        let effect = match self.rng.u8(..12) {
            0..=3 if depth > 0 => {
                let (first, second) = (self.condition(depth - 1), self.condition(depth - 1));
                return match self.rng.u8(..8) {
                    0..=2 => format!("({first} && {second})"),
                    3..=5 => format!("({first} || {second})"),
                    6 => format!("({first} ? {second} : !{})", self.condition(depth - 1)),
                    _ => format!("({first}, {second})"),
                };
            }
            4 | 5 => self.place(INT, Access::FixedWrite).map(|place| match self.rng.u8(..3) {
                0 if !self.is_old() => format!("{place}++"),
                1 if !self.is_old() => format!("--{place}"),
                _ => format!("({place} = {})", self.stored(INT, 1)),
            }),
            6 => self.call(|function| function.result == Some(INT)),
            7 => Some("(trace = mixed(trace, 2))".to_owned()),
            _ => None,
        };
        match effect {
            Some(effect) => format!("({effect} {} {})", self.relation(), self.literal(INT)),
            None => self.expression(BOOL, 2),
        }
    }

    fn call_statement(&mut self) {
        let result = self.rng.choice(&self.functions).and_then(|function| function.result);
        let Some(call) = self.call(|function| function.result == result) else { return self.assignment() };
        match result.and_then(|ty| self.place(ty, Access::FixedWrite)) {
            Some(place) => self.line(format!("{place} = {call};")),
            None => self.line(format!("{call};")),
        }
    }

    pub(super) fn call(&mut self, is_suitable: impl Fn(&Function) -> bool) -> Option<String> {
        let is_allowed = |function: &&Function| {
            (function.is_pure || !self.current.is_pure) && function.cost * self.position.trips < MAX_CALL_COST
        };
        let choices: Vec<Function> =
            self.functions.iter().filter(is_allowed).filter(|f| is_suitable(f)).cloned().collect();
        let function = self.rng.choice(choices).filter(|_| self.calls_left > 0)?;
        self.calls_left -= 1;
        let mut written = Vec::new();
        let mut arguments = Vec::new();
        for &(way, ty) in &function.parameters {
            if way == "in" {
                arguments.push(self.stored(ty, 1));
                continue;
            }
            // The order in which arguments are copied out is undefined, so no two share a variable.
            let root = |place: &String| place.split(['.', '[']).next().map(str::to_owned);
            let Some(place) = self.place(ty, Access::FixedWrite).filter(|place| !written.contains(&root(place))) else {
                self.calls_left += 1;
                return None;
            };
            written.push(root(&place));
            arguments.push(place);
        }
        self.current.cost += function.cost * self.position.trips;
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }
}
