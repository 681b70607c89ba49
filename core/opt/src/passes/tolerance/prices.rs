//! What a choice costs. The price of an instruction depends on its neighbours: a product is free if its sum runs at the
//! same precision, and a value that crosses between precisions must be converted.

use std::collections::BTreeMap;

use super::graph::{FIRST_SITE, Graph, Id, Site};
use super::step::Step;
use crate::analysis::cost::Gpu;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Its users here include its operands' makers. Mesa runs an operation with no low neighbour at 32 bits after all.
    Work,
    /// All its users are sums.
    Product,
    /// If all these users want the other precision too, the instruction may give its result in that.
    Conversion { can_fold_for: Option<Vec<Site>> },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    kind: Kind,
    site: Site,
    users: Vec<Site>,
    is_uniform: bool,
}

impl Item {
    fn price(&self, gpu: Gpu, low: &[bool]) -> f32 {
        let model = gpu.model();
        let differs = |&user: &Site| low[user] != low[self.site];
        match &self.kind {
            _ if self.is_uniform && model.has_preamble => 0.0,
            Kind::Product | Kind::Conversion { .. } if !self.users.iter().any(differs) => 0.0,
            Kind::Work if self.site >= FIRST_SITE && self.users.iter().all(differs) => 1.0,
            Kind::Work | Kind::Product if low[self.site] => model.half,
            Kind::Work | Kind::Product => 1.0,
            Kind::Conversion { can_fold_for: Some(all) } if model.folds_conversions && all.iter().all(differs) => 0.0,
            Kind::Conversion { .. } => model.conversion,
        }
    }
}

pub struct Prices {
    pub gpus: Vec<Gpu>,
    /// With how often each comes.
    items: Vec<(Item, f32)>,
    /// The items that each site has a part in.
    items_of: Vec<Vec<usize>>,
    /// The sites that each takes values from or gives them to.
    pub neighbours: Vec<Vec<Site>>,
}

impl Prices {
    pub fn new(graph: &Graph, sites: usize, gpus: Vec<Gpu>) -> Self {
        let (mut items_of, mut neighbours) = (vec![Vec::new(); sites], vec![Vec::new(); sites]);
        let items = Vec::from_iter(items(graph));
        for (index, (item, _)) in items.iter().enumerate() {
            let all = if let Kind::Conversion { can_fold_for: Some(all) } = &item.kind { all } else { &item.users };
            let parties = sorted(all.iter().copied().chain([item.site]).filter(|&site| site >= FIRST_SITE));
            parties.iter().for_each(|&site| items_of[site].push(index));
            // A chain joins them as well as all pairs would.
            for pair in parties.windows(2) {
                neighbours[pair[0]].push(pair[1]);
                neighbours[pair[1]].push(pair[0]);
            }
            for &user in item.users.iter().filter(|&&user| user.min(item.site) >= FIRST_SITE && user != item.site) {
                neighbours[item.site].push(user);
                neighbours[user].push(item.site);
            }
        }
        Self { gpus, items, items_of, neighbours: neighbours.into_iter().map(sorted).collect() }
    }

    /// Changes `site` in `low`, and returns how much dearer that is on `gpus` together.
    pub fn flip(&self, site: Site, low: &mut [bool], gpus: &[Gpu]) -> f32 {
        let price = |low: &[bool]| -> f32 {
            let items = self.items_of[site].iter().map(|&index| &self.items[index]);
            items.map(|(item, times)| times * gpus.iter().map(|&gpu| item.price(gpu, low)).sum::<f32>()).sum()
        };
        let before = price(low);
        low[site] = !low[site];
        price(low) - before
    }
}

fn sorted(sites: impl IntoIterator<Item = Site>) -> Vec<Site> {
    let mut sites = Vec::from_iter(sites);
    sites.sort_unstable();
    sites.dedup();
    sites
}

fn items(graph: &Graph) -> BTreeMap<Item, f32> {
    let nodes = &graph.nodes;
    let maker = |mut id: Id| {
        while nodes[id].step.only_passes_on() {
            id = nodes[id].operands[0];
        }
        id
    };
    let is_product = |id: Id| matches!(nodes[id].step, Step::Multiply | Step::Scale(_) | Step::Square);
    let is_live = graph.spread_back(graph.uses.iter().map(|used| (used.node, ())));
    let live = || nodes.iter().enumerate().filter(|(id, node)| is_live[*id].is_some() && !node.step.only_passes_on());

    // Each user of a value, and whether it takes the value into a multiply-add.
    let mut users: Vec<Vec<(Site, bool)>> = vec![Vec::new(); nodes.len()];
    graph.uses.iter().for_each(|used| users[maker(used.node)].push((used.site, false)));
    for (_, node) in live() {
        let mut can_fuse = node.step == Step::Add;
        for id in node.operands().iter().take(if node.step == Step::Choose { 2 } else { 3 }).map(|&id| maker(id)) {
            let fuses = can_fuse && is_product(id) && !nodes[id].is_uniform;
            can_fuse &= !fuses;
            users[id].push((node.site, fuses));
        }
    }

    let mut items = BTreeMap::new();
    let sites_of = |ids: &mut dyn Iterator<Item = Id>| sorted(ids.flat_map(|id| &users[id]).map(|user| user.0));
    for (id, node) in live().filter(|(_, node)| !matches!(node.step, Step::Constant(_))) {
        let mut add = |kind: Kind, times: u8| {
            let makers = node.operands().iter().filter(|_| kind == Kind::Work).map(|&x| nodes[maker(x)].site);
            let users = sorted(users[id].iter().map(|user| user.0).chain(makers));
            let item = Item { kind, site: node.site, users, is_uniform: node.is_uniform };
            *items.entry(item).or_default() += f32::from(times);
        };
        if node.work > 0 {
            add(if users[id].iter().all(|user| user.1) { Kind::Product } else { Kind::Work }, node.work);
        }
        let can_fold_for = match node.read_with {
            Some(first) => {
                Some(sites_of(&mut (first..nodes.len()).take_while(|&lane| nodes[lane].read_with == Some(first))))
            }
            None if is_product(id) || matches!(node.step, Step::Add | Step::Mix) => {
                Some(sites_of(&mut [id].into_iter()))
            }
            None => None,
        };
        add(Kind::Conversion { can_fold_for }, 1);
    }
    items
}
