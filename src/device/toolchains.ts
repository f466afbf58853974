import type { Toolchain } from '../native/device';

/** How one toolchain spells things. */
export interface Recipe {
  name: string;
  /** What does the device link. */
  command: string;
  /** What else to know about that link. */
  advice: string;
  /** What makes a compile keep its device code relocatable. */
  relocatableFlag: string;
  /** What makes a definition exist on the device. */
  deviceMarker: string;
}

const SILENT = 'A host linker drops such code without a word, and the first kernel launch then fails.';

const HIP: Recipe = {
  name: 'HIP',
  command: 'clang++ --hip-link -fgpu-rdc --offload-arch=ARCH',
  advice:
    'Give that link each archive by its path, since clang 19 overlooks one that is given by -l. ' +
    'To make an archive that any host linker can use, add --emit-static-lib.',
  relocatableFlag: '-fgpu-rdc',
  deviceMarker: '__device__',
};

const CUDA: Recipe = {
  name: 'CUDA',
  command: 'nvcc, or add the object that nvcc -dlink makes of all its CUDA objects',
  advice: 'In CMake, set CUDA_RESOLVE_DEVICE_SYMBOLS on the target.',
  relocatableFlag: '-rdc=true',
  deviceMarker: '__device__',
};

const OPENMP: Recipe = {
  name: 'OpenMP',
  command: 'clang -fopenmp --offload-arch=ARCH',
  advice: 'A host linker drops such code without a word, and target regions then never run on the GPU.',
  relocatableFlag: '-fopenmp, and link its objects rather than a library linked from them',
  deviceMarker: 'omp declare target',
};

const SYCL: Recipe = {
  name: 'SYCL',
  command: 'icpx -fsycl',
  advice: SILENT,
  relocatableFlag: '-fsycl-rdc',
  deviceMarker: 'SYCL_EXTERNAL',
};

type Recipes = Record<Toolchain['language'], Recipe>;

const CLASSIC: Recipes = { hip: HIP, cuda: CUDA, openmp: OPENMP, sycl: SYCL };

const NEW_DRIVER: Recipes = {
  hip: { ...HIP, command: 'clang++ --hip-link -fgpu-rdc --offload-new-driver --offload-arch=ARCH', advice: SILENT },
  cuda: { ...CUDA, command: 'clang++ --offload-link', advice: SILENT, relocatableFlag: '-fgpu-rdc' },
  openmp: OPENMP,
  sycl: { ...SYCL, command: 'icpx -fsycl --offload-new-driver' },
};

export function recipeFor({ language, newDriver }: Toolchain): Recipe {
  return (newDriver ? NEW_DRIVER : CLASSIC)[language];
}
