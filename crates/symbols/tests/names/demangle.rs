//! Manglings that the compiled fixtures lack, and names that are none.

use linkcheck_symbols::names::demangle;
use linkcheck_testing::needs_llvm;

use crate::corpus::{run, scratch};

/// Each name reads as the tool prints it.
fn assert_like(label: &str, tool: &str, names: &[&str]) {
    let printed = run(&scratch(label), &format!("{tool} '{}'", names.join("' '")));
    assert_eq!(printed.lines().count(), names.len());
    let ours = names.iter().map(|name| demangle(name.as_bytes()).unwrap_or_default());
    let differences: Vec<_> = ours.zip(printed.lines()).filter(|(ours, theirs)| ours != theirs).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn rare_manglings_read_as_gnu_prints_them() {
    let names = [
        "_Z1fv.isra.0.cold",
        "_ZGTt1fv",
        "_ZNSsC1Ev",
        "_ZNSo3putEc",
        "_ZNSdD0Ev",
        "_ZZ1fvEs",
        "_ZZ1fvE1x__12_",
        "_ZZ1fiEd0_NKUlvE_clEv",
        "_Z1fDF16_DF32xDF16bDhDd",
        "_Z1fPU3AS1i",
        "_Z1fu6__bf16",
        "_Z1fPA_i",
        "_Z1fM1AKDoFvvE",
        "_Z1fPDwiEFvvE",
        "_Z1fILf3f800000EEvv",
        "_Z1fIKiEvPKT_",
        "_Z1fIJEiEvDpT_T0_",
        "_Z1fIIicEEvDpT_",
        "_Z1fIiEv1AIXsr1BIT_E1xEE",
        "_Z1fIiEv1AIXsr1BIT_EE1xEE",
        "_Z1fIiEDTtl1Adi1xLi1EEET_",
        "_Z1fIiEDTcmtwfp_trET_",
        "_Z1fIiEDTcmdcPT_fp_rcPT_fp_ET_",
        "_Z1fIJiiEE1AIXsPiDpT_EEEv",
        "_ZN1AcvT_IiEEv",
        "_ZN1AawEv",
        "_Z7größei",
    ];
    assert_like("rare-gnu", "c++filt --no-verbose", &names);
}

#[test]
fn manglings_that_gnu_lacks_read_as_llvm_prints_them() {
    needs_llvm!();
    let names = [
        "_ZL1x.0",
        "_ZGRZ1fvE1x_",
        "_ZGR1x0_",
        "_ZNH1A1fERS_",
        "_Z1fDB8_DU16_",
        "_Z1fUa9enable_ifIXLi1EEEi",
        "_Z1fIiEvT_PDTfL0p_E",
        "_Z1fIiEvu7__decayIT_E",
        "_Z1fIXadsoKcL_Z1xEEEEvv",
        "_Z1fITnDaLi1EEvv",
        "_Z1fITnDk1CLi1EEvv",
        "_Z1fITtTyE1AEvv",
        "_Z1fIJiEEvDpT_Qfraa1CIS0_E",
        "_Z1fIiEvT_QgtstS0_Li1E",
        "_Z1fIiEvT_QntaaLb1Emimifp_Li1EmiLi2ELi3E",
        "_ZZ1fvENKUlTk1CT_E_clIiEEDai",
    ];
    assert_like("rare-llvm", "llvm-cxxfilt-19", &names);
}

#[test]
fn rust_names_lose_their_hashes() {
    let text = |name: &str| demangle(name.as_bytes()).unwrap();
    assert_eq!(text("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
    assert_eq!(text("_ZN4core3fmt5write17h0123456789abcdefE.llvm.1234"), "core::fmt::write");
    assert_eq!(text("_RNvNtCs1234_4core3fmt5write"), "core::fmt::write");
}

#[test]
fn cpp_names_are_not_taken_for_rust() {
    let text = |name: &str| demangle(name.as_bytes()).unwrap();
    assert_eq!(text("_ZN12_GLOBAL__N_15countE"), "(anonymous namespace)::count");
    assert_eq!(text("_ZN1A17h0123456789abcdefEi"), "A::h0123456789abcdef(int)");
}

#[test]
fn other_names_give_none() {
    let names: [&[u8]; 12] = [
        b"",
        b"main",
        b"_Z",
        b"_R",
        b"_Remove",
        b"_Z3fo",
        b"_Z1fS_",
        b"_Z1fT_",
        b"_Z1fv!",
        b"_Z1\xffv",
        b"_Z99999999999999999999999f",
        b"_ZGVbN2v_sin",
    ];
    for name in names {
        assert_eq!(demangle(name), None, "{}", name.escape_ascii());
    }
}
