//! The names that a GPU's driver, or a library that the compiler adds to every device link, supplies.

use linkcheck_formats::offload::Language;

/// A name that ends in `*` is a prefix.
const EVERYWHERE: &[&str] = &["llvm.*", "__devicelib_*", "__kmpc_*", "omp_*"];
const AMD: &[&str] = &["__ockl_*", "__ocml_*", "__oclc_*", "__asan_*", "__printf_alloc"];
const NVIDIA: &[&str] =
    &["vprintf", "vfprintf", "malloc", "free", "__assertfail", "__profile", "__nv_*", "__nvvm_*", "__cuda*"];
/// libcudadevrt and the driver's side of it: `cudaMalloc`, `cnpLaunchDevice`.
const NVIDIA_APIS: &[&str] = &["cuda", "cnp"];
const OPENMP: &[&str] = &[
    "ompx_*",
    "llvm_omp_*",
    "__llvm_omp_*",
    "__omp_rtl_*",
    "malloc",
    "free",
    "memcmp",
    "memset",
    "printf",
    "vprintf",
    "__assert_fail",
];
/// Intel's linker takes any reserved name for a built-in, and its device library has these parts of libc.
const SYCL: &[&str] =
    &["__*", "memcpy", "memset", "memcmp", "rand", "srand", "abs", "labs", "llabs", "div", "ldiv", "lldiv"];
/// Intel's device library also has these, for `double` and, with an `f`, for `float`.
const SYCL_MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs cacos cacosh carg casin casinh catan catanh cbrt ccos \
    ccosh ceil cexp cimag clog copysign cos cosh cospi cpolar cpow cproj creal csin csinh csqrt ctan ctanh erf erfc exp \
    exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log log10 log1p log2 logb modf \
    nextafter pow remainder remquo rint round rsqrt scalbln scalbn sin sincos sinh sinpi sqrt tan tanh tgamma trunc";

pub fn is_supplied(name: &[u8], language: Language, arch: &str) -> bool {
    let Ok(name) = str::from_utf8(name) else { return false };
    let is_nvidia = ["sm_", "compute_", "lto_", "nvptx"].iter().any(|prefix| arch.starts_with(prefix));
    let by_vendor = if is_nvidia { is_listed(name, NVIDIA) || is_nvidia_api(name) } else { is_listed(name, AMD) };
    let by_language = match language {
        Language::OpenMp => is_listed(name, OPENMP),
        Language::Sycl => is_listed(unscoped(name), SYCL) || is_math(name),
        Language::Hip | Language::Cuda => false,
    };
    by_vendor || by_language || is_listed(name, EVERYWHERE) || unscoped(name).starts_with("__spirv_")
}

fn is_listed(name: &str, list: &[&str]) -> bool {
    list.iter().any(|entry| entry.strip_suffix('*').map_or(name == *entry, |prefix| name.starts_with(prefix)))
}

fn is_nvidia_api(name: &str) -> bool {
    NVIDIA_APIS.iter().filter_map(|api| name.strip_prefix(api)).any(|rest| rest.starts_with(char::is_uppercase))
}

fn is_math(name: &str) -> bool {
    SYCL_MATH.split(' ').any(|function| matches!(name.strip_prefix(function), Some("" | "f")))
}

/// A mangled name in the global namespace, from its identifier on: built-ins are overloaded.
fn unscoped(name: &str) -> &str {
    name.strip_prefix("_Z").map_or(name, |rest| rest.trim_start_matches(|it: char| it.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runtime_supplies_only_its_own_names() {
        let supplied = |name: &str, language, arch| is_supplied(name.as_bytes(), language, arch);
        assert!(supplied("malloc", Language::Cuda, "sm_80") && !supplied("malloc", Language::Hip, "gfx90a"));
        assert!(supplied("cudaMalloc", Language::Cuda, "sm_80") && !supplied("cuda_helper", Language::Cuda, "sm_80"));
        assert!(supplied("__ocml_sin_f32", Language::OpenMp, "gfx90a"));
        assert!(supplied("_Z15__spirv_ocl_clzi", Language::Sycl, "spir64"));
        assert!(supplied("sinf", Language::Sycl, "spir64") && !supplied("sinf", Language::Hip, "gfx90a"));
        assert!(!supplied("_Z5scalei", Language::Sycl, "spir64"));
    }
}
