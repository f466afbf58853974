//! What holds over the real names.

use linkcheck_testing::needs_llvm;
use std::collections::HashMap;

use linkcheck_symbols::names::{comparable, outline, spelled_identifiers};

use crate::corpus::{EXPORTED, FROM_CLANG, FROM_GCC, FROM_RUSTC, Name};

/// llvm-cxxfilt 19 leaves a constrained pack unexpanded, as `(int, char, int...)`. We do not.
const MISPRINTED_BY_LLVM: &str = "_ZN4acme11abbreviated";

/// Requires the property of at least `percent` of the names, and prints the rate.
fn assert_rate(property: &str, names: &[Name], percent: f64, holds: impl Fn(&Name) -> bool) {
    let failures: Vec<&Name> = names.iter().filter(|name| !holds(name)).collect();
    let rate = 100.0 - 100.0 * failures.len() as f64 / names.len() as f64;
    println!("{property}: {rate:.3}%, all but {} of {}", failures.len(), names.len());
    let show = |it: &&Name| format!("{}\n  ours {}\n  bfd  {}\n  llvm {}\n", it.mangled, it.ours, it.bfd, it.llvm);
    assert!(rate >= percent, "{property}\n{}", failures.iter().take(5).map(show).collect::<String>());
}

/// bfd's text or, where it has none, lld's.
fn as_the_linker_prints(name: &Name) -> &str {
    if name.bfd == name.mangled { &name.llvm } else { &name.bfd }
}

#[test]
fn exported_names_equal_the_tools() {
    needs_llvm!();
    let equal = |ours: &str, theirs: &str| ours.replace(' ', "") == theirs.replace(' ', "");
    assert_rate("demangled", &EXPORTED, 100.0, |name| name.ours != name.mangled);
    assert_rate("as c++filt or llvm-cxxfilt, spaces aside", &EXPORTED, 99.95, |name| {
        equal(&name.ours, &name.gnu) || equal(&name.ours, &name.llvm)
    });
    assert_rate("as the linker, to the byte", &EXPORTED, 99.95, |name| name.ours == as_the_linker_prints(name));
}

#[test]
fn compiled_names_equal_the_linker() {
    needs_llvm!();
    for (compiler, names) in [("g++", &FROM_GCC), ("clang", &FROM_CLANG), ("rustc", &FROM_RUSTC)] {
        assert_rate(&format!("{compiler}: as the linker, to the byte"), names, 100.0, |name| {
            name.ours == as_the_linker_prints(name) || name.mangled.starts_with(MISPRINTED_BY_LLVM)
        });
    }
}

/// What is left is where LLVM prints other types: it binds a repeated template parameter to the wrong function.
#[test]
fn the_tools_spellings_are_comparable() {
    needs_llvm!();
    let matches = |name: &Name, theirs: &str| theirs == name.mangled || comparable(theirs) == comparable(&name.ours);
    assert_rate("comparable with c++filt", &EXPORTED, 100.0, |name| matches(name, &name.gnu));
    assert_rate("comparable with llvm-cxxfilt", &EXPORTED, 99.85, |name| matches(name, &name.llvm));
    assert_rate("rustc: comparable with llvm-cxxfilt", &FROM_RUSTC, 100.0, |name| matches(name, &name.llvm));
}

#[test]
fn different_names_stay_different() {
    needs_llvm!();
    let mut seen = HashMap::new();
    for name in EXPORTED.iter() {
        assert_eq!(*seen.entry(comparable(&name.ours)).or_insert(&name.ours), &name.ours);
    }
}

/// The identifiers from each tool's text.
fn identifiers_of(name: &Name) -> impl Iterator<Item = String> {
    let texts = [&name.ours, &name.bfd, &name.llvm].into_iter().filter(|text| **text != name.mangled);
    texts.flat_map(|text| spelled_identifiers(&outline(text)))
}

#[test]
fn spelled_identifiers_occur_in_the_mangled_name() {
    needs_llvm!();
    for (label, names) in [("exported", &EXPORTED), ("g++", &FROM_GCC), ("clang", &FROM_CLANG)] {
        assert_rate(&format!("{label}: identifiers follow their lengths"), names, 100.0, |name| {
            identifiers_of(name).all(|it| name.mangled.contains(&format!("{}{it}", it.len())))
        });
    }
    assert_rate("rustc: identifiers occur", &FROM_RUSTC, 100.0, |name| {
        identifiers_of(name).all(|it| name.mangled.contains(&it))
    });
}

#[test]
fn outlines_begin_with_the_outermost_scope() {
    needs_llvm!();
    assert_rate("outermost scope found", &EXPORTED, 100.0, |name| {
        let Some(scopes) = name.mangled.strip_prefix("_ZN").map(|it| it.trim_start_matches(['K', 'V', 'R', 'O']))
        else {
            return true;
        };
        let path = outline(&name.ours).path;
        path.len() > 1
            && scopes.starts_with(&if path[0] == "std" {
                "S".to_owned()
            } else {
                format!("{}{}", path[0].len(), path[0])
            })
    });
}

#[test]
fn outlines_do_not_depend_on_the_tool() {
    needs_llvm!();
    let identifiers = |text: &str| spelled_identifiers(&outline(text));
    assert_rate("same identifiers from llvm-cxxfilt", &EXPORTED, 99.9, |name| {
        name.llvm == name.mangled || identifiers(&name.llvm) == identifiers(&name.ours)
    });
}
