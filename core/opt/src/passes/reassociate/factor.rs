//! The algebra of real numbers: like terms join, constants spread over sums, and common factors come
//! out. Each step is taken only if the cost falls.

use super::form::{Factor, Product, lane_by_lane};

fn cost(product: &Product) -> u64 {
    product.tree().cost()
}

pub fn improve<'c>(mut product: Product<'c>) -> Product<'c> {
    for factor in product.above.iter_mut().chain(&mut product.below) {
        if let Factor::Sum(terms) = factor {
            *terms =
                vec![improve_sum(std::mem::take(terms).into_iter().map(improve).flat_map(Product::terms).collect())];
        }
    }
    let open = |factor: Factor<'c>| match factor {
        Factor::Sum(terms) => Product::of_terms(terms),
        leaf => Product::of_factor(leaf),
    };
    let (above, below) = (product.above.into_iter().map(open), product.below.into_iter().map(open));
    let whole = above.chain(below.map(Product::inverted)).fold(Product::number(product.constant), Product::times);
    let whole = cancelled(whole);
    spreads(&whole).into_iter().map(|terms| Product::of_terms(joined(terms))).fold(whole, cheaper)
}

fn cheaper<'c>(best: Product<'c>, other: Product<'c>) -> Product<'c> {
    if cost(&other) < cost(&best) { other } else { best }
}

/// `x * y / x` is `y`.
fn cancelled(mut product: Product<'_>) -> Product<'_> {
    let above = &mut product.above;
    product.below.retain(|factor| above.iter().position(|other| other == factor).map(|at| above.remove(at)).is_none());
    product
}

/// The ways to multiply out one of its sums: by all the other factors, or by the constant alone.
fn spreads<'c>(product: &Product<'c>) -> Vec<Vec<Product<'c>>> {
    let mut forms = Vec::new();
    for (at, factor) in product.above.iter().enumerate() {
        let Factor::Sum(terms) = factor else { continue };
        let mut rest = product.clone();
        rest.above.remove(at);
        let by = |factor: &Product<'c>| terms.iter().map(|term| term.clone().times(factor.clone())).collect::<Vec<_>>();
        let is_plain = |factor: &Factor| matches!(factor, Factor::Leaf(_));
        if rest.above.len() + rest.below.len() <= 2 && rest.above.iter().chain(&rest.below).all(is_plain) {
            forms.push(by(&rest));
        }
        if !(rest.above.is_empty() && rest.below.is_empty()) {
            let scaled = Product::of_terms(by(&Product::number(std::mem::replace(&mut rest.constant, vec![1.0]))));
            forms.push(vec![rest.times(scaled)]);
        }
    }
    forms
}

fn is_same_set(a: &[Factor], b: &[Factor]) -> bool {
    let count = |set: &[Factor], factor: &Factor| set.iter().filter(|other| *other == factor).count();
    a.len() == b.len() && a.iter().all(|factor| count(a, factor) == count(b, factor))
}

/// Terms that differ only in their constants are one.
fn joined(terms: Vec<Product<'_>>) -> Vec<Product<'_>> {
    let mut kept: Vec<Product> = Vec::new();
    for term in terms {
        match kept
            .iter_mut()
            .find(|like| is_same_set(&like.above, &term.above) && is_same_set(&like.below, &term.below))
        {
            Some(like) => like.constant = lane_by_lane(&like.constant, &term.constant, |a, b| a + b),
            None => kept.push(term),
        }
    }
    kept.retain(|term| term.constant != [0.0]);
    kept
}

fn improve_sum(terms: Vec<Product<'_>>) -> Product<'_> {
    let mut best = Product::of_terms(joined(terms));
    loop {
        let terms = best.clone().terms();
        let spread = |at: usize| {
            let terms = &terms;
            spreads(&terms[at])
                .into_iter()
                .map(move |form| Product::of_terms(joined([&terms[..at], &form, &terms[at + 1..]].concat())))
        };
        let forms = (0..terms.len())
            .flat_map(spread)
            .chain(common_factors(&terms).into_iter().map(|common| taken_out(&terms, &common)));
        match forms.map(|form| (cost(&form), form)).min_by_key(|form| form.0).filter(|form| form.0 < cost(&best)) {
            Some((_, form)) => best = form,
            None => return best,
        }
    }
}

/// `term` over `common`, which is one factor above, one below, or a constant, if it has that.
fn without<'c>(term: &Product<'c>, common: &Product) -> Option<Product<'c>> {
    let mut rest = term.clone();
    for (own, taken) in [(&mut rest.above, &common.above), (&mut rest.below, &common.below)] {
        for factor in taken {
            own.remove(own.iter().position(|other| other == factor)?);
        }
    }
    if common.constant != [1.0] {
        rest.constant = Some(lane_by_lane(&term.constant, &common.constant, |a, b| a / b))
            .filter(|sign| matches!(sign[..], [1.0 | -1.0]))?;
    }
    Some(rest)
}

/// What at least two terms have.
fn common_factors<'c>(terms: &[Product<'c>]) -> Vec<Product<'c>> {
    let mut found: Vec<Product> = Vec::new();
    for (at, term) in terms.iter().enumerate() {
        let above = term.above.iter().cloned().map(Product::of_factor);
        let below = term.below.iter().cloned().map(|factor| Product::of_factor(factor).inverted());
        let constant = (!matches!(term.constant[..], [1.0 | -1.0])).then(|| Product::number(term.constant.clone()));
        for common in above.chain(below).chain(constant) {
            if !found.contains(&common) && terms[at + 1..].iter().any(|later| without(later, &common).is_some()) {
                found.push(common);
            }
        }
    }
    found
}

/// Also takes out whatever else all of the same terms share.
fn taken_out<'c>(terms: &[Product<'c>], common: &Product<'c>) -> Product<'c> {
    let mut inside: Vec<Product> = terms.iter().filter_map(|term| without(term, common)).collect();
    let mut outside = common.clone();
    let divided = |inside: &[Product<'c>], by: &Product<'c>| {
        inside.iter().map(|term| without(term, by)).collect::<Option<Vec<_>>>()
    };
    while let Some((more, rest)) =
        common_factors(&inside).into_iter().find_map(|more| divided(&inside, &more).map(|rest| (more, rest)))
    {
        (outside, inside) = (outside.times(more), rest);
    }
    let others = terms.iter().filter(|term| without(term, common).is_none()).cloned();
    Product::of_terms([outside.times(Product::of_terms(inside))].into_iter().chain(others).collect())
}
