#![no_main]

use linkcheck_symbols::names::{MAX_EXPANSION, comparable, demangle, outline, spelled_identifiers};

// What does not demangle stands for a name as a log prints it.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let demangled = demangle(bytes).inspect(|text| assert!(text.len() <= MAX_EXPANSION));
    let text = demangled.unwrap_or_else(|| String::from_utf8_lossy(bytes).into_owned());
    let outline = outline(&text);
    assert!(!outline.path.is_empty());
    assert!(outline.path.iter().chain(&spelled_identifiers(&outline)).all(|part| text.contains(part)));
    assert_eq!(comparable(&text), comparable(&format!(" {text} ")));
});
