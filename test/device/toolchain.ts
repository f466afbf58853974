/** A HIP toolchain that needs neither ROCm nor a GPU: clang, a header of a few lines, and a runtime that runs nothing. */
import { join } from 'node:path';
import { FIXTURES, sandbox } from '../support/sandbox';
import { needs } from '../support/tools';

const OFFLOAD = join(FIXTURES, 'offload');

export const KERNEL = '__device__ int scale(int); __global__ void kernel(int *out) { *out = scale(*out); }';
export const LAUNCH = `${KERNEL} void launch(int *out) { kernel<<<1, 1>>>(out); }`;
export const SCALE = '__device__ int scale(int x) { return 2 * x; }';

/** Without -fgpu-rdc, an object that has no kernel gets no device code at all. */
export const CLOSED_SCALE = `${SCALE} __global__ void closed() {}`;

export const hasHip = () => needs('clang++-19', 'ld.lld-19', 'clang-offload-bundler-19');

export function gpuSandbox() {
  const box = sandbox();
  box.sh(`mkdir .runtime && gcc -shared -fPIC ${OFFLOAD}/stub_{runtime,cudart}.c -o .runtime/libgpu.so`);
  const runtime = box.path('.runtime/libgpu.so');
  const report = (args) => {
    const { status, stdout } = box.cli(`${args} --json`);
    return { status, ...JSON.parse(stdout) };
  };
  return Object.assign(box, {
    runtime,
    report,
    /** Checks a link unit, with the runtime beside it. */
    unit: (args) => report(`${args} ${runtime}`),
    /** Compiles to `name`. An archive gets one member, and leaves no loose object to count as a provider. */
    hip(name, source, archs = 'gfx90a', flags = '-fgpu-rdc') {
      const object = name.replace(/(lib)?(\w+)\.a$/, '$2.o');
      box.write(`${object}.hip`, source);
      box.sh(`clang++-19 -x hip -nogpulib -nogpuinc -include ${OFFLOAD}/mini_hip.h -fPIC -O1 -c \
        --offload-arch=${archs} ${flags} ${object}.hip -o ${object}`);
      if (object !== name) box.sh(`ar rcs ${name} ${object} && rm ${object}`);
    },
    deviceLink: (args, archs = 'gfx90a') =>
      box.try(`clang++-19 --hip-link -fgpu-rdc -no-hip-rt --offload-arch=${archs} -shared -o .runtime/out.so ${args}`),
    hostLink: (args) => box.sh(`g++ ${args} ${runtime}`),
    prebuilt: (...names) => names.forEach((name) => box.sh(`cp ${OFFLOAD}/prebuilt/${name}.o .`)),
  });
}

/** The errors, each as `symbol on architecture: cause`, or as its rule. */
export function faults({ findings }) {
  const describe = ({ rule, symbol, device, cause }) =>
    [symbol?.demangled ?? rule, device && ` on ${device}`, cause && `: ${cause}`].filter(Boolean).join('');
  return findings
    .filter(({ severity }) => severity === 'error')
    .map(describe)
    .sort();
}
