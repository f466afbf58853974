//! Names that are made to exhaust time, memory or stack, and real ones that are damaged.

use std::thread;

use linkcheck_symbols::names::{
    MAX_DEPTH, MAX_EXPANSION, MAX_MANGLED_LENGTH, comparable, demangle, outline, spelled_identifiers,
};
use linkcheck_testing::{Random, needs_llvm};

use crate::corpus::{FROM_CLANG, FROM_GCC, FROM_RUSTC};

const STACK_BYTES: usize = 1 << 20;
const MUTATIONS_PER_NAME: usize = 20;

/// What opens a name, a level of nesting, its core, what closes a level, and what closes the name.
const NESTINGS: &[[&str; 5]] = &[
    ["_Z1f", "P", "i", "", ""],
    ["_Z1f", "K", "i", "", ""],
    ["_Z1f", "A1_", "i", "", ""],
    ["_Z1f", "C", "i", "", ""],
    ["_Z1f", "Dp", "i", "", ""],
    ["_Z1f", "Fv", "i", "E", ""],
    ["_Z1f", "1AI", "i", "E", ""],
    ["_Z1f", "N1A1BI", "i", "EE", ""],
    ["_Z1f", "N1AUl", "i", "E_E", ""],
    ["_Z1f", "N1Acv", "i", "E", ""],
    ["_Z1fI", "J", "i", "E", "Evv"],
    ["_Z1fI", "Tp", "Tyi", "", "Evv"],
    ["_Z1fI", "Tt", "Ty", "E", "iEvv"],
    ["_Z1fI", "Tk1CI", "i", "Ei", "Evv"],
    ["_Z1fI", "L_Z1gI", "i", "EvvE", "Evv"],
    ["_Z1fDT", "ng", "fp_", "", "E"],
    ["_Z1fDT", "plfp_", "fp_", "", "E"],
    ["_Z1fDT", "cl", "fp_", "E", "E"],
    ["_Z1fDT", "tli", "fp_", "E", "E"],
    ["_Z1fDT", "flpl", "fp_", "", "E"],
    ["_Z1fDT", "sr1AIX", "fp_", "EEE1x", "E"],
    ["_Z1fvQ", "rqQ", "fp_", "E", ""],
    ["_ZN", "1a", "", "", "E"],
    ["_Z", "Z", "1fv", "E1gv", ""],
    ["_Z", "Th1_", "1fv", "", ""],
    ["_Z", "W1a", "1fv", "", ""],
    ["_Z1f", "B1a", "v", "", ""],
    ["_RINvC1a1f", "R", "u", "", "E"],
    ["_R", "Nv", "C1a", "1f", ""],
];

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

/// The code for substitution `index`.
fn substitution(index: u32) -> String {
    let digit = |value| char::from_digit(value, 36).unwrap().to_ascii_uppercase();
    index.checked_sub(1).map_or("S_".to_owned(), |it| format!("S{}{}_", digit(it / 36), digit(it % 36)))
}

/// A function whose every parameter holds the one before it twice.
fn doubling(levels: u32) -> String {
    let parameters: String = (1..=levels).map(|it| format!("S_I{0}{0}E", substitution(it))).collect();
    format!("_Z1f1AIiE{parameters}")
}

#[test]
fn nesting_is_followed_up_to_the_limit() {
    on_a_small_stack(|| {
        for [open, level, core, end, close] in NESTINGS {
            let nested = |depth| format!("{open}{}{core}{}{close}", level.repeat(depth), end.repeat(depth));
            let demangles = |depth| demangle(nested(depth).as_bytes()).is_some();
            assert!(demangles(10), "{}", nested(10));
            // The depths that the parser accepts also try the printer's stack.
            let deepest = (1..=4 * MAX_DEPTH).step_by(8).take_while(|depth| demangles(*depth)).last();
            assert!(deepest < Some(2 * MAX_DEPTH) && !demangles(10_000), "{}", nested(2));
        }
    });
}

#[test]
fn substitutions_expand_up_to_the_limit() {
    assert!(demangle(doubling(13).as_bytes()).unwrap().len() > MAX_EXPANSION / 8);
    assert_eq!(demangle(doubling(20).as_bytes()), None);
    assert_eq!(demangle(doubling(100).as_bytes()), None);
}

#[test]
fn expansions_that_print_nothing_count_too() {
    let patterns: String = (1..100).map(|it| format!("DpFvT_{0}{0}E", substitution(3 * it - 1))).collect();
    assert_eq!(demangle(b"_Z1fIJEEvDpT_DpFvT_S1_S1_E").unwrap(), "void f<>()");
    assert_eq!(demangle(format!("_Z1fIJEEvDpT_{patterns}").as_bytes()), None);
}

#[test]
fn a_parameter_that_stands_for_itself_ends() {
    on_a_small_stack(|| {
        for name in ["_Z1fIT_EvT_", "_Z1fITyRT_EvOT_", "_Z1fITyJDpT_EEvDpT_", "_ZN1AcvT_IS1_EEv"] {
            assert_eq!(demangle(name.as_bytes()), None, "{name}");
        }
    });
}

#[test]
fn rust_back_references_expand_up_to_the_limit() {
    // Each tuple holds the one before it twice. A back reference is a position after `_R`, less one, in base 62.
    let doubling = |levels: usize| {
        let digit = |value: usize| ('0'..='9').chain('a'..='z').chain('A'..='Z').nth(value).unwrap();
        let mut name = "INvC1a1fTuuE".to_owned();
        let mut previous = "INvC1a1f".len();
        for _ in 0..levels {
            let reference = format!("B{}{}_", digit((previous - 1) / 62), digit((previous - 1) % 62));
            previous = name.len();
            name += &format!("T{reference}{reference}E");
        }
        format!("_R{name}E")
    };
    assert_eq!(demangle(doubling(1).as_bytes()).unwrap(), "a::f::<((), ()), (((), ()), ((), ()))>");
    assert_eq!(demangle(doubling(60).as_bytes()), None);
}

#[test]
fn length_is_accepted_up_to_the_limit() {
    let function = |length: usize| format!("_Z1f{}", "i".repeat(length - "_Z1f".len()));
    assert!(demangle(function(MAX_MANGLED_LENGTH).as_bytes()).is_some());
    assert_eq!(demangle(function(MAX_MANGLED_LENGTH + 1).as_bytes()), None);
}

#[test]
fn long_runs_of_punctuation_in_a_log_are_read_to_the_end() {
    on_a_small_stack(|| {
        for piece in
            ["(", ")", "<", ">", "()", " ", ",", "a::", "a b<>()::", "{lambda(", "::operator ", " const", ")[]"]
        {
            let text = format!("{}z", piece.repeat(20_000));
            assert!(comparable(&text).ends_with('z'), "{piece}");
            assert!(outline(&text).qualified.ends_with('z'), "{piece}");
        }
    });
}

#[test]
fn damaged_names_give_none_or_bounded_text() {
    needs_llvm!();
    on_a_small_stack(|| {
        let mut random = Random::default();
        let mut demangled = 0;
        for name in [&FROM_GCC, &FROM_CLANG, &FROM_RUSTC].into_iter().flat_map(|names| names.iter()) {
            for _ in 0..MUTATIONS_PER_NAME {
                let Some(text) = demangle(&random.splice(name.mangled.as_bytes())) else { continue };
                assert!(text.len() <= MAX_EXPANSION);
                assert_consistent(&text);
                demangled += 1;
            }
        }
        assert!(demangled > 1000, "only {demangled} damaged names reached the printer");
    });
}

/// This finds any cycle in the grammar that the depth limit does not guard.
#[test]
fn any_part_of_a_name_may_repeat() {
    needs_llvm!();
    on_a_small_stack(|| {
        let mut random = Random::default();
        for name in FROM_CLANG.iter().map(|it| it.mangled.as_bytes()).filter(|it| it.starts_with(b"_ZN4acme")) {
            for _ in 0..MUTATIONS_PER_NAME {
                let part = random.span(name, 12);
                let repeated = [&name[..part.start], &name[part.clone()].repeat(2000), &name[part.end..]].concat();
                assert!(demangle(&repeated).is_none_or(|text| text.len() <= MAX_EXPANSION));
            }
        }
    });
}

#[test]
fn damaged_text_still_has_an_outline() {
    needs_llvm!();
    let mut random = Random::default();
    for text in FROM_CLANG.iter().flat_map(|name| [&name.bfd, &name.llvm]) {
        for _ in 0..MUTATIONS_PER_NAME / 4 {
            assert_consistent(&String::from_utf8_lossy(&random.splice(text.as_bytes())));
        }
    }
}

fn assert_consistent(text: &str) {
    let outline = outline(text);
    let parts = [&outline.path[..], &spelled_identifiers(&outline), outline.parameters.as_slice()].concat();
    assert!(!outline.path.is_empty() && parts.iter().all(|part| text.contains(part)), "{text}");
    assert_eq!(comparable(text), comparable(&format!(" {text} ")));
}
