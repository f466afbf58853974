//! The names in real linker logs lead back to the symbols.

use linkcheck_testing::needs_llvm;
use std::collections::BTreeSet;

use linkcheck_symbols::names::{comparable, demangle};

use crate::corpus::{run, scratch};

#[test]
fn each_linker_reports_the_undefined_symbols_in_a_comparable_spelling() {
    needs_llvm!();
    let directory = scratch("linkers");
    let undefined = run(&directory, "g++ -fPIC -c $FIXTURES/undefined.cpp; nm -ju undefined.o | grep '^_[ZR]'");
    let expected: BTreeSet<_> = undefined.lines().map(|it| comparable(&demangle(it.as_bytes()).unwrap())).collect();
    assert_eq!(expected.len(), undefined.lines().count());

    for linker in ["ld.bfd", "ld.gold", "ld.lld-19 --error-limit=0", "mold"] {
        let log = run(&directory, &format!("! {linker} -shared -z defs undefined.o 2>&1"));
        let reported: BTreeSet<_> = log.lines().filter_map(undefined_name).map(normal_form).collect();
        assert_eq!(expected.difference(&reported).collect::<Vec<_>>(), [""; 0], "{linker}: {log}");
    }
}

fn undefined_name(line: &str) -> Option<&str> {
    let quoted = || line.split_once("undefined reference to ")?.1.get(1..)?.strip_suffix('\'');
    quoted().or_else(|| Some(line.split_once("undefined symbol: ")?.1))
}

/// A linker prints the names that it cannot demangle as they are.
fn normal_form(reported: &str) -> String {
    comparable(demangle(reported.as_bytes()).as_deref().unwrap_or(reported))
}
