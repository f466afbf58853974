use linkcheck_symbols::names::{Outline, outline, spelled_identifiers};

fn assert_paths(cases: &[(&str, &[&str])]) {
    for (name, path) in cases {
        assert_eq!(outline(name).path, *path, "{name}");
    }
}

#[test]
fn has_every_part() {
    let expected = Outline {
        special: Some("non-virtual thunk".into()),
        path: vec!["a".into(), "Box".into(), "get".into()],
        qualified: "a::Box<int>::get[abi:cxx11]".into(),
        parameters: Some("(int, char const*) const &".into()),
    };
    assert_eq!(outline("non-virtual thunk to a::Box<int>::get[abi:cxx11](int, char const*) const &"), expected);
}

#[test]
fn finds_the_functions_own_parameters() {
    let cases = [
        ("c_name", None),
        ("a::f(int)::local", None),
        ("typeinfo for void (*)(int)", None),
        ("void (*f<int>(int))(char)", Some("(int)")),
        ("char (&f<int>(long)) [3]", Some("(long)")),
        ("A::operator()(int) const", Some("(int) const")),
        ("void f<int>(int) requires (A<int> || B<int>)", Some("(int)")),
        ("f(int) [clone .cold]", Some("(int)")),
        ("f(int, ...) (.cold)", Some("(int, ...)")),
    ];
    for (name, parameters) in cases {
        assert_eq!(outline(name).parameters.as_deref(), parameters, "{name}");
    }
}

#[test]
fn paths_of_operators() {
    assert_paths(&[
        ("A::operator<(A) const", &["A", "operator<"]),
        ("bool a::operator< <int>(A, int)", &["a", "operator<"]),
        ("bool a::operator<<int>(A, int)", &["a", "operator<"]),
        ("A& a::operator<<<int>(A&, int)", &["a", "operator<<"]),
        ("A<int>::operator->()", &["A", "operator->"]),
        ("operator new[](unsigned long)", &["operator new[]"]),
        ("A::operator b::C<int>() const", &["A", "operator b::C<int>"]),
        ("A::operator int (*)()() const", &["A", "operator int (*)()"]),
        ("A::operator bool() const::local", &["A", "operator bool", "local"]),
        ("a::operator\"\" _km(long double)", &["a", "operator\"\" _km"]),
        ("a::operators(int)", &["a", "operators"]),
    ]);
}

#[test]
fn paths_of_templates_and_constructors() {
    assert_paths(&[
        ("b::C<int> a::f<b::C<int> >(int)", &["a", "f"]),
        ("std::enable_if<(1)<(2), void>::type a::f<1>()", &["a", "f"]),
        ("a::Box<void (int)>::Box<char>(char)", &["a", "Box", "Box"]),
        ("a::Box<int>::~Box()", &["a", "Box", "~Box"]),
        ("a::Box<int>::friend f(int) requires C<T>", &["a", "Box", "f"]),
        ("a::B[abi:v2]::f@geometry.shapes[abi:cxx11]()", &["a", "B", "f"]),
        ("(anonymous namespace)::f()", &["(anonymous namespace)", "f"]),
    ]);
}

#[test]
fn paths_of_local_and_special_names() {
    assert_paths(&[
        ("A::f(int) const::{lambda(b::C)#1}::operator()(b::C) const", &["A", "f", "{lambda(b::C)#1}", "operator()"]),
        ("void f<int>(int)::'lambda'(int)::operator()(int) const", &["f", "'lambda'(int)", "operator()"]),
        ("guard variable for a::f()::x", &["a", "f", "x"]),
        ("vtable for a::B<int>", &["a", "B"]),
        ("construction vtable for a::Base-in-b::Derived", &["b", "Derived"]),
        ("typeinfo for a::B const*", &["a::B const*"]),
        ("initializer for module a.b:c", &["a.b:c"]),
    ]);
}

#[test]
fn paths_of_rust_names() {
    assert_paths(&[
        ("core::mem::size_of::<u8>", &["core", "mem", "size_of"]),
        ("<a::B as a::C>::f::{closure#0}", &["<a::B as a::C>", "f", "{closure#0}"]),
    ]);
}

#[test]
fn spelled_identifiers_leave_out_what_has_a_code() {
    let cases: [(&str, &[&str]); 7] = [
        ("a::Box<int>::~Box()", &["Box", "a"]),
        ("a::Box::operator+(int)", &["Box", "a"]),
        ("(anonymous namespace)::f()::{lambda()#1}::operator()() const", &["f"]),
        ("std::ostream::put(char)", &["put"]),
        ("std::allocator<char>::allocator()", &[]),
        ("std::__cxx11::basic_string<char>::size() const", &["size", "basic_string", "__cxx11"]),
        ("typeinfo for int", &[]),
    ];
    for (name, identifiers) in cases {
        assert_eq!(spelled_identifiers(&outline(name)), identifiers, "{name}");
    }
}
