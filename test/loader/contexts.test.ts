import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check, code, faults, findings, program } from '../support/checking';
import { HOST, sandbox } from '../support/sandbox';
import { needs } from '../support/tools';

const PYTHON = '/usr/bin/python3';
const NO_RUN_PATH = '-Wl,--disable-new-dtags,-rpath,/nowhere';

const lent = (report) => findings(report, 'host-provided').map((it) => it.symbol?.name ?? it.library);
const loaderOf = (report, name) => report.artifacts.find(({ path }) => basename(path) === name).loadedBy;

/** A Python extension named `demo` that calls these functions too. */
const extension = (called = []) => `${code('use', called)}
  void *PyModuleDef_Init(void *);
  static struct { long base[5]; const char *name; long rest[7]; } definition = {{1}, "demo"};
  void *PyInit_demo(void) { return PyModuleDef_Init(&definition); }`;

describe('a library that other files load', () => {
  it('inherits their DT_RPATH, unless it is named or judged alone', async () => {
    const box = sandbox();
    box.library('dist/libs/libleaf.so', code('leaf'));
    box.library('dist/libs/libmid.so', code('mid', ['leaf']), `dist/libs/libleaf.so ${NO_RUN_PATH}`);
    box.library(
      'dist/top.so',
      code('top', ['mid']),
      "dist/libs/libmid.so -Wl,--disable-new-dtags,-rpath,'$ORIGIN/libs'",
    );
    expect([box.dlopen('dist/top.so'), box.dlopen('dist/libs/libmid.so')]).toEqual(['', expect.stringMatching(/leaf/)]);
    const report = await check(box, 'dist');
    expect(faults(report)).toEqual([]);
    expect([loaderOf(report, 'libmid.so'), loaderOf(report, 'top.so')]).toEqual([box.path('dist/top.so'), null]);
    const alone = ['missing-library libleaf.so', 'undefined-symbol leaf'];
    expect(faults(await check(box, 'dist', { standalone: true }))).toEqual(alone);
    expect(faults(await check(box, 'dist/libs/libmid.so'))).toEqual(alone);
  });

  it.each([
    ['nothing', [], true],
    ['a name of its user', ['from_top'], false],
  ])('takes their newer copy of a library, and is excused no more when it also lacks %s', async (_, lacks, ok) => {
    const box = sandbox();
    const versioned = (version) => `-Wl,--version-script,${box.write(`${version}.map`, `${version} { base; };`)}`;
    box.library('old/libbase.so', code('base'), versioned('V1'));
    box.library('dist/libbase.so', code('base'), versioned('V2'));
    box.library('dist/libmid.so', code('mid', ['base', ...lacks]), `dist/libbase.so -Wl,-rpath,${box.path('old')}`);
    box.library('dist/top.so', code('from_top', ['mid']), 'dist/lib{base,mid}.so');
    expect([box.dlopen('dist/top.so'), box.dlopen('dist/libmid.so')]).toEqual(['', expect.stringMatching(/V2/)]);
    const report = await check(box, 'dist');
    expect([report.ok, loaderOf(report, 'libmid.so')]).toEqual([ok, ok ? box.path('dist/top.so') : null]);
  });

  it.each([
    ['--disable-new-dtags', true],
    ['--enable-new-dtags', false],
  ])(
    'in a Python package has the run path of an interpreter built with %s, as the loader has it',
    async (tags, loads) => {
      const [box, site] = [sandbox(), 'python3.12/site-packages'];
      program(box, 'env/bin/python3.12', HOST, `-Wl,${tags},-rpath,'$ORIGIN/../lib'`);
      box.library('env/lib/libblas.so', code('gemm'));
      box.library(`env/lib/${site}/libdeps.so`, code('deps', ['gemm']), `env/lib/libblas.so ${NO_RUN_PATH}`);
      expect(box.try(`env/bin/python3.12 env/lib/${site}/libdeps.so`).ok).toBe(loads);
      expect((await check(box, 'env')).ok).toBe(loads);
    },
  );

  it('finds what a program of its installation has loaded already', async () => {
    const box = sandbox();
    box.library('usr/lib/tool/libleaf.so', code('leaf'));
    box.library('usr/lib/tool/libmid.so', code('mid', ['leaf']), `usr/lib/tool/libleaf.so ${NO_RUN_PATH}`);
    program(
      box,
      'usr/bin/tool',
      code('main', ['mid']),
      "usr/lib/tool/lib{mid,leaf}.so -Wl,-rpath,'$ORIGIN/../lib/tool'",
    );
    expect(box.try('usr/bin/tool').ok).toBe(true);
    const report = await check(box, 'usr/lib');
    expect([faults(report), loaderOf(report, 'libmid.so')]).toEqual([[], box.path('usr/bin/tool')]);
  });

  it.each([
    ['a sibling', code('main', ['front']), 'dist/libcodec.so'],
    ['the program', code('decode') + code('main', ['front']), '-rdynamic'],
  ])('is not excused by %s that has what it lacks', async (_, source, flags) => {
    const box = sandbox();
    box.library('dist/libcodec.so', code('decode'));
    box.library('dist/front.so', code('front', ['decode']));
    program(box, 'dist/app', source, `dist/front.so ${flags} -Wl,-rpath,'$ORIGIN'`);
    expect([box.try('dist/app').ok, box.dlopen('dist/front.so')]).toEqual([true, expect.stringMatching(/decode/)]);
    expect(faults(await check(box, 'dist'))).toEqual(['undefined-symbol decode']);
  });
});

describe('the plugin of some program', () => {
  function tree(plugin) {
    const box = sandbox();
    box.library('dist/lib/libapi.so', code('shared_api'));
    program(box, 'dist/bin/host', code('host_api') + HOST, "-rdynamic dist/lib/libapi.so -Wl,-rpath,'$ORIGIN/../lib'");
    program(box, 'dist/bin/other', code('main'));
    box.library(plugin, code('start', ['host_api', 'shared_api']));
    expect(box.try(`dist/bin/host ${plugin}`).ok).toBe(true);
    return box;
  }

  it.each([
    ['dist/plugins/one.so', 'dist'],
    ['dist/lib/host/libone.so', 'dist/lib'],
    ['dist/lib/elsewhere/one.so', 'dist/lib/elsewhere/one.so'],
  ])('at %s is verified against the program that exports what it lacks', async (plugin, checked) => {
    const box = tree(plugin);
    const report = await check(box, checked);
    expect([faults(report), lent(report)]).toEqual([[], ['host_api', 'shared_api']]);
    expect(loaderOf(report, basename(plugin))).toBe(box.path('dist/bin/host'));
  });

  it.each(['dist/libone.so', 'dist/lib/host/libone.so.1'])(
    'is not %s, which is there to be linked',
    async (library) => {
      expect(faults(await check(tree(library), 'dist'))).toEqual([
        'undefined-symbol host_api',
        'undefined-symbol shared_api',
      ]);
    },
  );

  it.each([
    ['dlopen', []],
    ['getpid', ['undefined-symbol core_api']],
  ])('may count on the library that its neighbours link, if that calls %s', async (call, expected) => {
    const box = sandbox();
    box.library('usr/lib/libcore.so.1', code('core_api', [call]));
    for (const name of ['a', 'b'])
      box.library(
        `usr/lib/core/lib${name}.so.1`,
        code(name, ['core_api']),
        "usr/lib/libcore.so.1 -Wl,-rpath,'$ORIGIN/..'",
      );
    box.library('usr/lib/core/libc2.so.1', code('c', ['core_api']));
    expect(faults(await check(box, 'usr'))).toEqual(expected);
  });

  it.each([
    ['libnet-cli.so.1', 'dlopen', []],
    ['libnet-cli.so.1', 'getpid', ['undefined-symbol register_module']],
    ['libnetwork.so.1', 'dlopen', ['undefined-symbol register_module']],
  ])('in lib/libnet is judged under %s that calls %s: %j', async (library, call, expected) => {
    const box = sandbox();
    box.library(`usr/lib/${library}`, code('register_module', [call]));
    box.library('usr/lib/libnet/cli/basic.so', code('start', ['register_module']));
    expect(faults(await check(box, 'usr'))).toEqual(expected);
  });

  it.each([
    ['usr/lib/calc/10/libinterp.so.1', []],
    ['usr/lib/libinterp.so.1', ['undefined-symbol evaluate']],
  ])("may count on its program's %s only if that is private to it", async (library, expected) => {
    const box = sandbox();
    box.library(library, code('evaluate'));
    program(box, 'usr/bin/calc-cli', HOST, `-Wl,--no-as-needed ${library} -Wl,-rpath,${dirname(box.path(library))}`);
    box.library('usr/lib/calc/10/x86_64-linux-gnu/plot.oct', code('start', ['evaluate']));
    expect(box.try('usr/bin/calc-cli usr/lib/calc/10/x86_64-linux-gnu/plot.oct').ok).toBe(true);
    expect(faults(await check(box, 'usr'))).toEqual(expected);
  });

  it('has no host that lacks one of its symbols', async () => {
    const box = tree('dist/plugins/one.so');
    box.library('dist/plugins/one.so', code('start', ['host_api', 'gone']));
    expect(faults(await check(box, 'dist'))).toContain('undefined-symbol gone');
  });

  it('may use the libraries of its host without listing them', async () => {
    expect((await check(tree('dist/one.so'), 'dist/one.so', { host: 'dist/bin/host' })).findings).toEqual([]);
  });
});

describe.runIf(needs(PYTHON))('a Python extension', () => {
  const imports = (box, directory) => box.try(`PYTHONPATH=${directory} ${PYTHON} -c 'import demo'`).output;

  function environment() {
    const box = sandbox();
    const version = box.sh(`${PYTHON} -c 'import sys; print("%d.%d" % sys.version_info[:2])'`).trim();
    box.write('env/pyvenv.cfg', 'home = /usr/bin\n');
    return { box, site: `env/lib/python${version}/site-packages`, interpreter: `/usr/bin/python${version}` };
  }

  it("is verified against its environment's interpreter, and so is its helper", async () => {
    const { box, site, interpreter } = environment();
    box.library(`${site}/libhelper.so.1`, code('helper', ['PyLong_FromLong']));
    box.library(`${site}/demo.abi3.so`, extension(['helper']), `${site}/libhelper.so.1`);
    box.sh(`cp ${site}/libhelper.so.1 ${site}/libhelper.so`);
    expect(imports(box, site)).toBe('');
    const report = await check(box, 'env');
    expect([faults(report), lent(report)]).toEqual([[], []]);
    expect(realpathSync(loaderOf(report, 'demo.abi3.so'))).toBe(interpreter);
    expect(loaderOf(report, 'libhelper.so.1')).toBe(box.path(`${site}/demo.abi3.so`));

    box.library(`${site}/demo.abi3.so`, extension(['helper', 'PyLong_FromNothing']), `${site}/libhelper.so.1`);
    expect(imports(box, site)).toContain('undefined symbol: PyLong_FromNothing');
    expect(faults(await check(box, 'env'))).toEqual(['undefined-symbol PyLong_FromNothing']);
  });

  it('without an interpreter is excused all that one exports, and not every name with Py', async () => {
    const box = sandbox();
    const names = box
      .sh(`nm -D --defined-only -j ${realpathSync(PYTHON)} | grep -E '^_?Py'`)
      .trim()
      .split('\n');
    box.write('all.s', `.data\n${[...names, 'PyArray_API'].map((name) => `.quad ${name}`).join('\n')}\n`);
    box.library('site/demo.abi3.so', extension(), 'all.s -Wl,-z,noexecstack');
    expect(imports(box, 'site')).toContain('undefined symbol: PyArray_API');
    expect(faults(await check(box, 'site'))).toEqual(['undefined-symbol PyArray_API']);
  });

  it('shares its interpreter with a helper only while no other file links that', async () => {
    const box = sandbox();
    box.library('site/libhelper.so', code('helper', ['PyLong_FromLong']));
    box.library('site/demo.abi3.so', extension(['helper']), 'site/libhelper.so');
    expect(faults(await check(box, 'site'))).toEqual([]);
    box.library('site/libplain.so', code('plain', ['helper']), 'site/libhelper.so');
    expect(box.dlopen('site/libplain.so')).toContain('undefined symbol: PyLong_FromLong');
    expect(new Set(faults(await check(box, 'site')))).toEqual(new Set(['undefined-symbol PyLong_FromLong']));
  });

  it('must export the function that its name calls for', async () => {
    const box = sandbox();
    box.library('site/fast.abi3.so', extension());
    box.library('site/for_ctypes.abi3.so', code('plain'));
    expect(box.try(`PYTHONPATH=site ${PYTHON} -c 'import fast'`).output).toContain('export function (PyInit_fast)');
    expect(faults(await check(box, 'site'))).toEqual(['cannot-load entry-point']);
  });
});

describe('an installation with a known host', () => {
  it.each([
    ['jdk/bin/java', 'jdk/lib/libnet.so', 'JNI_OnLoad', ['jdk/lib/server/libjvm.so', 'jdk/lib/libjava.so']],
    ['R/bin/exec/R', 'R/library/x/libs/x.so', 'R_init_x', ['R/lib/libR.so']],
    ['usr/bin/tclsh', 'usr/lib/x/libx.so', 'X_Init', []],
    ['usr/bin/perl', 'usr/lib/perl5/auto/X/X.so', 'boot_X', []],
    ['env/bin/ruby', 'env/lib/ruby/3.4.0/x86_64-linux/x.so', 'Init_x', []],
    ['usr/bin/ruby3.1', 'usr/lib/x86_64-linux-gnu/ruby/3.1.0/x.so', 'Init_x', []],
    ['env/bin/ruby', 'env/lib/ruby/gems/3.4.0/gems/x-1.0/lib/x/3.4/x.so', 'Init_x', []],
    ['usr/bin/ruby3.1', 'usr/lib/x86_64-linux-gnu/rubygems-integration/3.1.0/x.so', 'Init_x', []],
    ['otp/erts-15.2/bin/beam.smp', 'otp/lib/x-1.0/priv/lib/x.so', 'nif_init', []],
    ['llvm/bin/opt', 'llvm/lib/Pass.so', 'llvmGetPassPluginInfo', []],
    ['usr/libexec/gcc/12/cc1plus', 'usr/lib/gcc/12/plugin/x.so', 'plugin_is_GPL_compatible', []],
  ])('has %s lend its exports to %s, and no others', async (host, plugin, entry, libraries) => {
    const box = sandbox();
    for (const library of libraries) box.library(library, code('from_library'));
    program(box, host, code('from_host') + HOST, '-rdynamic');
    box.library(plugin, code(entry, ['from_host', 'JVM_Gone', ...libraries.slice(0, 1).map(() => 'from_library')]));
    if (entry === 'X_Init') box.write('usr/lib/x/pkgIndex.tcl', '');
    const report = await check(box, plugin);
    expect([faults(report), report.artifacts[0].loadedBy]).toEqual([['undefined-symbol JVM_Gone'], box.path(host)]);
  });

  it('is not needed for a JNI library to count on libjvm.so', async () => {
    const box = sandbox();
    box.library('jdk/libjvm.so', code('JNI_GetCreatedJavaVMs'));
    box.library('dist/libnative.so', code('Java_Main_count', ['JNI_GetCreatedJavaVMs', 'gone']), 'jdk/libjvm.so');
    const report = await check(box, 'dist');
    expect([faults(report), lent(report)]).toEqual([['undefined-symbol gone'], ['libjvm.so', 'JNI_GetCreatedJavaVMs']]);
  });

  it("does not hold a gem's build for another Ruby to this one", async () => {
    const box = sandbox();
    program(box, 'bin/ruby', code('rb_define_module') + HOST, '-rdynamic');
    const extension = 'lib/ruby/gems/3.4.0/gems/x-1.0/lib/x/3.1/x.so';
    box.library(extension, code('Init_x', ['rb_cData']));
    const report = await check(box, extension);
    expect([faults(report), lent(report)]).toEqual([[], ['rb_cData']]);
  });

  it('takes no Init_ function for Ruby but the one that is named for the file', async () => {
    const box = sandbox();
    box.library('libgame.so', code('Init_graphics', ['rb_insert']));
    expect(faults(await check(box, 'libgame.so'))).toEqual(['undefined-symbol rb_insert']);
  });
});

describe("the GPU driver's library", () => {
  function withoutDriver() {
    const box = sandbox();
    box.library('driver/libcuda.so.1', code(['cuInit', 'cuNew']));
    box.library('dist/libapp.so', code('app', ['cuInit', 'cuNew']), '-nostdlib driver/libcuda.so.1');
    return box;
  }

  it('is left to the driver where it is absent', async () => {
    const box = withoutDriver();
    // An empty root has neither this machine's driver nor its toolkit.
    box.sh('mkdir root');
    const report = await check(box, 'dist', { sysroot: 'root' });
    expect([faults(report), lent(report)]).toEqual([[], ['libcuda.so.1', 'cuInit', 'cuNew']]);
    expect(faults(await check(box, 'dist', { sysroot: 'root', standalone: true }))).toContain(
      'missing-library libcuda.so.1',
    );
  });

  it("is stood in for by the toolkit's stub", async () => {
    const box = withoutDriver();
    box.library('toolkit/lib64/stubs/libcuda.so.1', code('cuInit'), '-nostdlib');
    box.sh('mv toolkit/lib64/stubs/libcuda.so{.1,}');
    const report = await check(box, 'dist', { sysroot: 'toolkit', search: ['toolkit'] });
    expect([faults(report), lent(report)]).toEqual([['undefined-symbol cuNew'], ['libcuda.so.1']]);
  });
});

describe('files that are not for this machine', () => {
  it.runIf(needs('musl-gcc'))('are passed over and counted beside ours', async () => {
    const box = sandbox();
    box.library('pkg/linux-x64/addon.node', code('start'));
    box.write('gone.c', code('start', ['gone']));
    box.sh('mkdir pkg/linuxmusl-x64 && musl-gcc -shared -fPIC gone.c -o pkg/linuxmusl-x64/addon.node');
    box.library('ndk/libc.so', code('__errno'), `-nostdlib -Wl,--version-script=${box.write('map', 'LIBC { *; };')}`);
    box.library('pkg/android-x64/addon.node', code('start', ['__errno']), '-nostdlib ndk/libc.so');
    const report = await check(box, 'pkg');
    expect([report.ok, report.summary.checked]).toEqual([true, 1]);
    expect(report.passedOver.map(({ machine }) => machine)).toEqual(['Android', 'musl']);
    expect(faults(await check(box, 'pkg/linuxmusl-x64'))).toEqual(['undefined-symbol gone']);
  });

  it.runIf(needs('/usr/lib/x86_64-linux-gnu/libz.so.1'))(
    'include a root file system, which is its own sysroot',
    async () => {
      const box = sandbox();
      box.sh(`mkdir -p tree/root/{etc,lib64,lib/x86_64-linux-gnu} && cp /lib64/ld-linux-x86-64.so.2 tree/root/lib64
      cp /lib/x86_64-linux-gnu/libc.so.6 tree/root/lib/x86_64-linux-gnu`);
      program(box, 'tree/root/usr/bin/app', code('main'), '-l:libz.so.1');
      box.library('tree/libours.so', code('ours'));
      expect(faults(await check(box, 'tree/root'))).toEqual(['missing-library libz.so.1']);
      const { summary, warnings } = await check(box, 'tree');
      expect([summary.checked, warnings[0].message]).toEqual([1, expect.stringContaining('--sysroot')]);
    },
  );
});
