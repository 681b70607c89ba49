//! What a debug build catches.

use super::{Block, Module, Opcode, Pass, Value};

/// A function whose first instruction is an unused sum.
fn with_dead_sum(module: &Module) -> (Value<'_>, Value<'_>) {
    let function = module.add_function("f", module.void().function(&[module.int(32)], false));
    let b = module.builder();
    b.move_to_end(Block::append_to(function, ""));
    let sum = b.binary(Opcode::Add, function.arguments()[0], b.index(1));
    b.ret(None);
    (function, sum)
}

#[test]
fn a_value_outlives_the_replacement_of_its_uses_and_a_pass_that_keeps_it() {
    let module = Module::empty();
    let (function, sum) = with_dead_sum(&module);
    sum.replace_uses_with(function.arguments()[0]);
    Pass::run_all(&[Pass::LowerSwitch], &[function]);
    assert!(sum.is(Opcode::Add));
}

#[test]
#[should_panic(expected = "use of an erased value")]
fn an_erased_instruction() {
    let module = Module::empty();
    let (_, sum) = with_dead_sum(&module);
    sum.erase();
    sum.ty();
}

#[test]
#[should_panic(expected = "use of an erased value")]
fn an_instruction_that_a_pass_of_llvm_erased() {
    let module = Module::empty();
    let (function, sum) = with_dead_sum(&module);
    Pass::run_all(&[Pass::Adce], &[function]);
    sum.ty();
}

#[test]
#[should_panic(expected = "use of an erased value")]
fn an_erased_instruction_whose_address_is_in_use_again() {
    let module = Module::empty();
    let (function, sum) = with_dead_sum(&module);
    let (b, x) = (module.builder(), function.arguments()[0]);
    b.move_before(sum);
    let make = || Vec::from_iter((0..64).map(|_| b.binary(Opcode::Add, x, x)));
    let erased = make();
    erased.iter().for_each(|old| old.erase());
    let new = make();
    erased.into_iter().find(|old| new.contains(old)).expect("the allocator reuses an address").ty();
}

#[test]
#[should_panic(expected = "use of an erased value")]
fn a_block_of_a_deleted_function() {
    let module = Module::empty();
    let (function, sum) = with_dead_sum(&module);
    let block = sum.block();
    function.delete();
    block.terminator();
}

#[test]
#[should_panic(expected = "use of an erased value")]
fn building_before_an_erased_instruction() {
    let module = Module::empty();
    let (_, sum) = with_dead_sum(&module);
    let b = module.builder();
    b.move_before(sum);
    sum.erase();
    b.unreachable();
}

#[test]
#[should_panic(expected = "use of an erased value")]
fn a_user_that_is_erased_while_the_users_are_walked() {
    let module = Module::empty();
    let (function, sum) = with_dead_sum(&module);
    let mut users = function.arguments()[0].users();
    sum.erase();
    users.next();
}

#[test]
#[should_panic(expected = "use of a handle from another module")]
fn a_value_of_another_module() {
    let (module, other) = (Module::empty(), Module::empty());
    let b = module.builder();
    b.move_before(with_dead_sum(&module).1);
    b.not(with_dead_sum(&other).1);
}

#[test]
fn a_new_module_gets_no_answer_about_an_old_one() {
    for body in ["ret void", "unreachable"].repeat(8) {
        let module = Module::parse(&format!("define void @f() {{\n{body}\n}}\n\0")).unwrap();
        assert_eq!(format!("{:?}", module.functions()[0].instructions()), format!("[{body}]"));
    }
}
