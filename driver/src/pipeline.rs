//! The order of the steps, from sources to what back ends write. Every way to compile comes through here.

use lunargoo_backend_interface::{BackEnd, Wishes, hand_over};
use lunargoo_gla::{Shader, specialised_blocks};
use lunargoo_lang::{self as inner, Glsl, Op, Span};
use lunargoo_opt::passes::{Level, Settings, tolerance};
use lunargoo_opt::{retarget, uniforms};
use lunargoo_transform::{Lowering, Transform};
use lunargoo_tree::{File, Tree};

use crate::macro_setting::Setting;
use crate::room::{self, Work};
use crate::unit::{self, Stages, Unit};
use crate::{Diagnostic, Emit, Error, Options, Source, choose_target, kept, own_back_ends, read, reflect, stats};

/// What a tool does to each stage's Top IR.
pub type Change<'a> = &'a mut dyn FnMut(&Shader) -> inner::Result<()>;

/// The stages that are compiled together, in pipeline order.
pub struct Program<'s> {
    pub units: Vec<Unit<'s>>,
    /// One for each unit, as the first back end has lowered it.
    pub trees: Vec<Tree>,
}

impl<'s> Program<'s> {
    /// Also returns, for each stage, what each back end wrote. `work` is what earlier settings precompute.
    pub fn compile<T>(
        stages: &Stages<'s>,
        options: &Options,
        setting: &mut Setting,
        work: &Work,
        change: Change<'_>,
        back_ends: &mut [Box<dyn BackEnd<Output = T> + '_>],
    ) -> Result<(Self, Vec<Vec<T>>), Error> {
        let mut program = Self { units: read::read(stages, options, setting)?, trees: Vec::new() };
        unit::each(&mut program.units, |unit| change(&unit.shader))?;
        program.keep_ir(Emit::Top, options);

        let (mut settings, of_target) = (options.settings(), own_back_ends::for_target(options));
        let mut wishes = back_ends.iter().map(|back_end| back_end.wishes()).chain([of_target.wishes()]);
        program.once(|_| wishes.try_for_each(|wishes| grant(&wishes, &mut settings)))?;
        program.fix_constants(options)?;
        program.optimise(options, &settings, work)?;
        program.keep_ir(Emit::Bottom, options);
        if options.emit.contains(&Emit::Stats) {
            let read_again = || read::read(stages, options, &mut setting.clone());
            program.add_stats([read_again()?, read_again()?], options)?;
        }

        let trees = unit::each(&mut program.units, |unit| Ok(structurize(unit, options)))?;
        program.once(|unit| choose_target::check_one_language(&unit.target, options))?;
        let mut written: Vec<Vec<T>> = trees.iter().map(|_| Vec::new()).collect();
        // With no back end, the forms below still show the tree for the target.
        for (index, trees) in std::iter::repeat_n(trees, back_ends.len().max(1)).enumerate() {
            let own = back_ends.get(index).and_then(|back_end| back_end.lowering());
            let transforms = own.or_else(|| of_target.lowering()).unwrap_or_default();
            let trees = program.lower(trees, &transforms)?;
            if let Some(back_end) = back_ends.get_mut(index) {
                let stages = program.units.iter().zip(&trees);
                let write = |(unit, tree): (&Unit<'_>, &Tree)| {
                    hand_over(tree, &unit.target, back_end.as_mut()).map_err(|error| unit.refuse(error))
                };
                written.iter_mut().zip(unit::gather(stages.map(write))?).for_each(|(all, output)| all.push(output));
            }
            if index == 0 {
                program.trees = trees;
            }
        }

        program.each(|unit, tree| {
            if options.emit.contains(&Emit::Reflect) {
                unit.forms.push((Emit::Reflect, reflect::report(unit, tree, of_target.facts(tree, &unit.target))?));
            }
            unit.forms.extend(options.emit.contains(&Emit::Tree).then(|| (Emit::Tree, tree.to_string())));
            Ok(())
        })?;
        Ok((program, written))
    }

    pub fn each<T>(&mut self, mut work: impl FnMut(&mut Unit<'_>, &Tree) -> inner::Result<T>) -> Result<Vec<T>, Error> {
        let mut trees = self.trees.iter();
        unit::each(&mut self.units, |unit| work(unit, trees.next().expect("each unit has one")))
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.units.iter().flat_map(Unit::placed_warnings).collect()
    }

    /// For what concerns the whole program. An error is reported with the first stage.
    fn once(&self, work: impl FnOnce(&Unit<'_>) -> inner::Result<()>) -> Result<(), Error> {
        work(&self.units[0]).map_err(|error| self.units[0].refuse(error))
    }

    fn keep_ir(&mut self, form: Emit, options: &Options) {
        for unit in self.units.iter_mut().filter(|_| options.emit.contains(&form)) {
            unit.forms.push((form, unit.shader.module().print()));
        }
    }

    /// Those that the user sets, and then those that the target cannot leave open.
    fn fix_constants(&mut self, options: &Options) -> Result<(), Error> {
        let shaders: Vec<_> = self.units.iter().map(|unit| &unit.shader).collect();
        let unused = tolerance::unused_ranges(&shaders, options.ranges());
        self.units[0].warnings.extend(unused);
        for (name, value) in &options.constants {
            // Only a warning, since one set of options may serve many shaders.
            if !unit::each(&mut self.units, |unit| uniforms::fix(&unit.shader, name, value))?.contains(&true) {
                let message = format!("there is no uniform or specialisation constant `{name}` to set");
                self.units[0].warnings.push(inner::Diagnostic::warning(Span::default(), message));
            }
        }
        let fixed = unit::each(&mut self.units, |unit| {
            let warnings: Vec<_>;
            (unit.remaps, warnings) = retarget::fix_sizes(&unit.shader, &unit.target)?.into_iter().unzip();
            unit.warnings.extend(warnings);
            specialised_blocks::check(&unit.shader)
        });
        fixed.map(drop)
    }

    fn optimise(&mut self, options: &Options, settings: &Settings, work: &Work) -> Result<(), Error> {
        let (together, kept) =
            if options.link { (self.units.len(), kept::outputs(&self.units, options)) } else { (1, Vec::new()) };
        let mut requests = if options.precompute { room::requests(&self.units, work) } else { Vec::new() };
        let mut of_each = requests.chunks_mut(together);
        let optimise = |units: &[Unit<'_>]| {
            let is_kept = units.iter().any(|unit| unit.shader.header.keeps_its_functions());
            let settings = Settings { level: if is_kept { Level::None } else { settings.level }, ..settings.clone() };
            let stages: Vec<_> = units.iter().map(|unit| (&unit.shader, &unit.target)).collect();
            lunargoo_opt::optimise(&stages, &settings, &kept, of_each.next().unwrap_or_default())
                .map_err(|(index, error)| units[index].refuse(error))
        };
        unit::gather(self.units.chunks(together).map(optimise))?;
        for (unit, request) in self.units.iter_mut().zip(requests) {
            unit.warnings.extend(request.warnings);
            unit.precomputation = Some(request.work);
        }
        Ok(())
    }

    /// Both of `sources` are the Top IR of the same program.
    fn add_stats(&mut self, sources: [Vec<Unit<'_>>; 2], options: &Options) -> Result<(), Error> {
        let written = Settings { level: Level::None, precomputes: false, tolerance: None, ..options.settings() };
        let (settings, [plain, tidied]) = ([written, Settings::of_any_driver()], sources);
        for (unit, sides) in self.units.iter_mut().zip(plain.iter().zip(&tidied)) {
            for (side, settings) in <[_; 2]>::from(sides).into_iter().zip(&settings) {
                let stage = (&side.shader, &side.shader.target());
                lunargoo_opt::optimise(&[stage], settings, &[], &mut []).map_err(|(_, error)| side.refuse(error))?;
            }
            unit.forms.push((Emit::Stats, stats::report([&sides.0.shader, &sides.1.shader], &unit.shader)));
        }
        Ok(())
    }

    fn lower(&mut self, mut trees: Vec<Tree>, transforms: &[Transform]) -> Result<Vec<Tree>, Error> {
        let mut stages = Vec::new();
        for (unit, tree) in self.units.iter().zip(&mut trees) {
            let mut stage = Lowering::new(tree, &unit.target);
            stage.error = retarget::check(&unit.shader, &mut stage.needs).err();
            stages.push(stage);
        }
        lunargoo_transform::lower(&mut stages, transforms);
        let results: Vec<_> =
            stages.into_iter().map(|stage| stage.error.map_or(Ok(stage.needs.warnings), Err)).collect();
        let mut results = results.into_iter();
        unit::each(&mut self.units, |unit| {
            let mut warnings = results.next().expect("each unit has one")?;
            // An earlier back end may have had the same to say.
            warnings.retain(|warning| !unit.warnings.contains(warning));
            unit.warnings.extend(warnings);
            Ok(())
        })?;
        Ok(trees)
    }
}

fn grant(wishes: &Wishes, settings: &mut Settings) -> inner::Result<()> {
    settings.scalarize |= wishes.scalar_form;
    settings.hoists_discards |= wishes.hoist_discards;
    settings.flatten_limit = wishes.flatten_limit.or(settings.flatten_limit);
    for name in &wishes.decomposed {
        let op = Op::named(name);
        if op == Op::Unknown || op.info().glsl == Glsl::Special {
            let message = format!("the back end asks to have `{name}` decomposed, which is no operator or function");
            return Err(inner::Diagnostic::error(Span::default(), message));
        }
        settings.decomposed.push(op);
    }
    Ok(())
}

fn structurize(unit: &Unit<'_>, options: &Options) -> Tree {
    let mut tree = lunargoo_structurize::structurize(&unit.shader, &unit.target.capabilities());
    tree.remaps.clone_from(&unit.remaps);
    tree.reserved_names = kept::reserved_names(unit, options);
    if options.debug_lines {
        let file = |source: &Source| File { name: source.name.clone(), text: source.text.as_str().into() };
        tree.files = unit.sources.iter().map(|source| file(source)).collect();
    }
    if options.drop_unused {
        tree.drop_unused_interface();
    }
    tree
}
