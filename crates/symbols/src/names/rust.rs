//! Rust's two manglings: `_R...`, and the older one that poses as a C++ name whose last component is a hash.

use std::fmt::{self, Write};

use super::limits::MAX_EXPANSION;

const HASH_DIGITS: usize = 16;

/// What `rustc_demangle` writes in place of a part that it gives up on.
const FAILURE_MARKS: &[&str] = &["{invalid syntax}", "{recursion limit reached}", "{size limit reached}"];

/// The path without hashes, as the GNU linker prints it.
pub fn demangle(name: &str) -> Option<String> {
    if !name.starts_with("_R") && !has_legacy_hash(name) {
        return None;
    }
    let mut text = Bounded(String::new());
    write!(text, "{:#}", rustc_demangle::try_demangle(name).ok()?).ok()?;
    Some(text.0).filter(|text| !text.is_empty() && !FAILURE_MARKS.iter().any(|mark| text.contains(mark)))
}

/// The path that a C++ demangler, such as lld's, has left with its hash and escapes: `a..B$LT$T$GT$::f::h01...ef`.
pub fn finish_legacy(printed: &str) -> Option<String> {
    let (path, hash) = printed.split_at_checked(printed.len().checked_sub(HASH_DIGITS)?)?;
    if !path.ends_with("::h") || !is_hash(hash) {
        return None;
    }
    let components: String = printed.split("::").map(|it| format!("{}{it}", it.len())).collect();
    demangle(&format!("_ZN{components}E"))
}

fn has_legacy_hash(name: &str) -> bool {
    let hash_follows = |(_, ending): (&str, &str)| ending.split_once('E').is_some_and(|(hash, _)| is_hash(hash));
    // `contains` is much the quicker search, and turns away nearly every C++ name.
    name.starts_with("_ZN") && name.contains("17h") && name.rsplit_once("17h").is_some_and(hash_follows)
}

fn is_hash(text: &str) -> bool {
    text.len() == HASH_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_EXPANSION {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}
