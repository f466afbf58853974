use linkcheck_symbols::names::comparable;

#[test]
fn spellings_of_one_symbol_are_equal() {
    let pairs = [
        ("f(A<B<int> >, char const*)", "f(A<B<int>>,char const *)"),
        ("f(std::basic_ostream<char, std::char_traits<char> >&)", "f(std::ostream&)"),
        ("f(decltype(nullptr))", "f(std::nullptr_t)"),
        ("f(A<(decltype(nullptr))0>)", "f(A<nullptr>)"),
        ("f(float __vector(4), double _Complex)", "f(float vector[4], double complex)"),
        ("void f<, int>(int, , int const&)", "void f<int>(int, int const const&)"),
        ("TLS init function for x", "thread-local initialization routine for x"),
        ("reference temporary #0 for x", "reference temporary for x"),
        ("f() [clone .isra.0] [clone .cold]", "f() (.isra.0.cold)"),
        ("f()::{lambda({lambda()#1}, auto:1)#3}::~f()", "f()::'lambda1'('lambda'(), auto)::~()"),
        ("f(int)::{default arg#1}::{unnamed type#2}::g()", "f(int)::'unnamed0'::g()"),
        ("g(A<f<int>(int) const::B, int>)", "g(A<unsigned long f<int>(int) const::B, int>)"),
        ("decltype (({parm#1}+(1))*{parm#2}) f<int>(int, int)", "decltype((fp + 1) * fp0) f<int>(int, int)"),
        ("A<((2)<(9))&&(!B<int, char>::x)> f<2>()", "A<2 < 9 && !B<int, char>::x> f<2>()"),
        ("A<((2)>(1))> f<2>()", "A<(2 > 1)> f<2>()"),
        ("f(A<&B::g>)", "f(A<&B::g(int, char)>)"),
        ("bool operator< <int>(A, int)", "bool operator<<int>(A, int)"),
        ("<a::B as a::C>::f", "_$LT$a..B$u20$as$u20$a..C$GT$::f::h0123456789abcdef"),
    ];
    for (gnu, llvm) in pairs {
        assert_eq!(comparable(gnu), comparable(llvm));
    }
}

#[test]
fn overloads_are_not() {
    let names = [
        "f",
        "f()",
        "f() const",
        "f() &",
        "f() &&",
        "f(int)",
        "f(int&)",
        "f(int*)",
        "f(int const*)",
        "f(int* const*)",
        "f(int (*)())",
        "f(int (*) [2])",
        "f(void (*)(int), int)",
        "f(void (*)(int, int))",
        "f(A<char* (int), int>)",
        "f(A<char* (int, int)>)",
        "f(A<long (long)>)",
        "f(A<long long>)",
        "f(std::string)",
        "f(std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >)",
        "f[abi:cxx11]()",
        "f() [clone .cold]",
        "int f<int>()",
        "long f<int>()",
        "void f<int>() requires A<int>",
        "void f<int>() requires B<int>",
        "f()::{lambda()#1}::operator()() const",
        "f()::{lambda()#2}::operator()() const",
        "A::A()",
        "A::~A()",
        "A::operator()()",
        "A::operator,(int)",
        "A::operator<(int)",
        "A::operator<<(int)",
        "vtable for A",
        "typeinfo for A",
        "typeinfo name for A",
    ];
    for (index, name) in names.iter().enumerate() {
        for other in &names[..index] {
            assert_ne!(comparable(name), comparable(other), "{name} and {other}");
        }
    }
}
