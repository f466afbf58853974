//! Reads the start of a mangled name, which costs a hundredth of demangling it.

/// The last two identifiers before the first template argument or parameter: `Box` and `get` of
/// `acme::Box::get(int)`, `acme` and `Box` of `acme::Box<int>::get()`. A missing one is empty.
pub fn innermost_identifiers(mangled: &[u8]) -> Option<[&[u8]; 2]> {
    let mut rest = mangled.strip_prefix(b"_Z")?;
    if let [b'T', b'V' | b'I' | b'S' | b'T' | b'H' | b'W', subject @ ..] | [b'G', b'V', subject @ ..] = rest {
        rest = subject;
    }
    let nested = rest.starts_with(b"N");
    while let [b'N' | b'K' | b'V' | b'R' | b'O', tail @ ..] = rest {
        rest = tail;
    }
    let mut found: [&[u8]; 2] = [b"", b""];
    if let [b'S', b'a'..=b'z', tail @ ..] = rest {
        (found[1], rest) = (b"std", tail);
    }
    loop {
        let is_abi_tag = rest.starts_with(b"B");
        let unmarked = rest.strip_prefix(b"B").or_else(|| rest.strip_prefix(b"L")).unwrap_or(rest);
        let Some((identifier, tail)) = source_name(unmarked) else { return Some(found) };
        rest = tail;
        if !is_abi_tag {
            found = [found[1], identifier];
        }
        if !nested {
            return Some(found);
        }
    }
}

/// Splits `4acme…` into `acme` and the rest.
fn source_name(mangled: &[u8]) -> Option<(&[u8], &[u8])> {
    let digits = mangled.iter().take(7).take_while(|byte| byte.is_ascii_digit()).count();
    let (number, rest) = mangled.split_at_checked(digits).filter(|_| digits > 0)?;
    rest.split_at_checked(number.iter().fold(0, |length, digit| length * 10 + usize::from(digit - b'0')))
}

#[cfg(test)]
mod tests {
    use super::innermost_identifiers;

    #[test]
    fn stops_at_template_arguments_and_parameters() {
        for (mangled, expected) in [
            ("_ZNK4acme3Box3getEi", ["Box", "get"]),
            ("_ZN4acme3BoxIiE3getEv", ["acme", "Box"]),
            ("_ZTVN4acme5ShapeE", ["acme", "Shape"]),
            ("_Z4draw5Shape", ["", "draw"]),
            ("_ZN4acmeL6helperEv", ["acme", "helper"]),
            ("_ZN4acme3BoxB2v13getEv", ["Box", "get"]),
            ("_ZSt4cout", ["std", "cout"]),
            ("_ZlsRSoRK3Box", ["", ""]),
            ("_ZN4acme999cut", ["", "acme"]),
        ] {
            assert_eq!(innermost_identifiers(mangled.as_bytes()), Some(expected.map(str::as_bytes)), "{mangled}");
        }
        assert_eq!(innermost_identifiers(b"plain"), None);
    }
}
