//! A shader's float arithmetic as scalar steps, with no loops, calls or memory.

use super::interval::Interval;
use super::step::Step;
use super::verdict::Outcome;

pub type Id = usize;

/// An instruction that may be lowered, or one of the two fixed precisions. A choice is a `bool` for each: is it low?
pub type Site = usize;
/// What stays at 32 bits.
pub const HIGH: Site = 0;
/// What the source has below highp.
pub const LOW: Site = 1;
pub const FIRST_SITE: Site = 2;

/// The choice that changes nothing.
pub fn nothing_lowered(sites: usize) -> Vec<bool> {
    (0..sites).map(|site| site == LOW).collect()
}

#[derive(Clone, Copy)]
pub struct Node {
    pub step: Step,
    /// Those that the step lacks are 0.
    pub operands: [Id; 3],
    pub site: Site,
    /// What it can be in the source.
    pub range: Interval,
    /// Plain instructions, which are cheaper at 16 bits.
    pub work: u8,
    /// It is the same for a whole draw.
    pub is_uniform: bool,
    /// If it is unbounded, a bit for each input with no range that makes it so.
    pub wants: u64,
    /// For an input that a GPU can read at either precision, the first of the lanes that it reads together.
    pub read_with: Option<Id>,
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        &self.operands[..self.step.operand_count()]
    }
}

/// A use by something that is no step.
pub struct Use {
    pub node: Id,
    /// The precision that it takes the value at.
    pub site: Site,
    /// Why the value must not change. `None` for a colour.
    pub pin: Option<Outcome>,
}

#[derive(Default)]
pub struct Graph {
    /// Each after its operands.
    pub nodes: Vec<Node>,
    pub uses: Vec<Use>,
}

impl Graph {
    pub fn add(&mut self, step: Step, operands: &[Id], site: Site) -> Id {
        let padded = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0));
        let x = padded.map(|id| self.nodes.get(id).map_or(Interval::ANY, |node| node.range));
        let range = match step.value(&x) {
            exact if site == LOW => step.rounded(&x, exact),
            // A float that counts a loop's trips must count them as the GPU does.
            exact if step.rounds() && exact.low == exact.high => exact.through(|x| (x as f32).into()),
            exact => exact,
        };
        let sources = || operands.iter().map(|&id| &self.nodes[id]);
        self.nodes.push(Node {
            step,
            operands: padded,
            site,
            range,
            work: match step {
                Step::Add | Step::Multiply | Step::Scale(_) | Step::Square | Step::Min | Step::Max => 1,
                Step::Mix => 2,
                _ => 0,
            },
            is_uniform: sources().all(|node| node.is_uniform),
            wants: if range.is_bounded() { 0 } else { sources().fold(0, |wants, node| wants | node.wants) },
            read_with: None,
        });
        self.nodes.len() - 1
    }

    pub fn constant(&mut self, value: f64) -> Id {
        self.add(Step::Constant(value), &[], HIGH)
    }

    pub fn input(&mut self, range: Interval, site: Site, is_uniform: bool, wants: u64) -> Id {
        let id = self.add(Step::Input(range), &[], site);
        self.nodes[id] = Node { is_uniform, wants: if range.is_bounded() { 0 } else { wants }, ..self.nodes[id] };
        id
    }

    /// A step that takes no precision of its own.
    pub fn pass_on(&mut self, step: Step, operand: Id) -> Id {
        match (step, self.nodes[operand].step) {
            (Step::Negate, Step::Constant(value)) => self.constant(-value),
            _ => self.add(step, &[operand], self.nodes[operand].site),
        }
    }

    /// `id` as an operand of what runs at `site`.
    pub fn convert(&mut self, id: Id, site: Site) -> Id {
        let node = &self.nodes[id];
        let fits = matches!(node.step, Step::Constant(_)) && node.range.to_half() == node.range;
        if fits || site == HIGH || (site == LOW && node.site == LOW) {
            id
        } else {
            self.add(Step::Convert, &[id], site)
        }
    }

    pub fn pin(&mut self, lanes: &[Id], site: Site, reason: Outcome) {
        self.uses.extend(lanes.iter().map(|&node| Use { node, site, pin: Some(reason) }));
    }

    /// For each node, the label of a root that it reaches.
    pub fn spread_back<T: Copy>(&self, roots: impl Iterator<Item = (Id, T)>) -> Vec<Option<T>> {
        let mut labels = vec![None; self.nodes.len()];
        roots.for_each(|(id, label)| _ = labels[id].get_or_insert(label));
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if let Some(label) = labels[id] {
                node.operands().iter().for_each(|&operand| _ = labels[operand].get_or_insert(label));
            }
        }
        labels
    }
}
