//! Random shaders give the same bits at every level.

use lunargoo_driver::Level;
use lunargoo_gl::generate::{self, Dialect};

use crate::harness::{Case, check_all, keep, seeds, translate, varies};

fn check(dialect: Dialect) {
    let varied = check_all(&seeds(12), |&seed| {
        let case = Case::exact(format!("{dialect:?} {seed}"), generate::job(dialect, seed));
        let outcome = case.compare(&[Level::None, Level::Basic, Level::Speed])?;
        Ok(varies(outcome.buffers.first().unwrap_or_else(|| &outcome.colours[0]), 4))
    });
    // Now and then one leaves before it has read an input.
    let constant = varied.iter().filter(|&&varies| !varies).count();
    assert!(constant * 3 <= varied.len(), "{constant} of {} shaders ignore their inputs", varied.len());
}

#[test]
fn es_100() {
    check(Dialect::Es100);
}

#[test]
fn es_310() {
    check(Dialect::Es310);
}

#[test]
fn desktop_430() {
    check(Dialect::Desktop430);
}

/// Rewrites that the legaliser lacks show without a driver, which takes most of the time.
#[test]
fn further_shaders_compile() {
    check_all(&seeds(24), |&seed| {
        let dialect = [Dialect::Es100, Dialect::Es310, Dialect::Desktop430][(seed % 3) as usize];
        let job = generate::job(dialect, !seed);
        let blame = |error| format!("{}: {error}", keep(&format!("further {seed}"), &job));
        [Level::Speed, Level::Size].into_iter().try_for_each(|level| translate(&job, level).map(drop).map_err(blame))
    });
}

#[test]
fn a_seed_names_one_shader() {
    let text = |seed| generate::job(Dialect::Es310, seed).shaders;
    assert_eq!(text(1), text(1));
    assert_ne!(text(1), text(2));
}
