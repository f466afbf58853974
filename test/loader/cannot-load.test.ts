import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { check, code, explain, faults, findings, program } from '../support/checking';
import { seeded } from '../support/mutate';
import { HOST, sandbox } from '../support/sandbox';
import { needs } from '../support/tools';

const NEWER = '/opt/newest/glibc-2.41';
const NEWER_LIBRARIES = `${NEWER}/usr/lib/x86_64-linux-gnu`;
const NEWER_LOADER = `${NEWER_LIBRARIES}/ld-linux-x86-64.so.2 --library-path ${NEWER_LIBRARIES}`;
const PROJECTS = Number(process.env.LOADER_PROJECTS ?? 12);

const initialExec = (name, size, align = 16) =>
  `__thread char ${name}[${size}] __attribute__((tls_model("initial-exec"), aligned(${align})));
   char *get_${name}(void) { return ${name}; }`;
const severities = (report) => findings(report, 'cannot-load').map(({ subject, severity }) => `${subject} ${severity}`);

describe('what only dlopen refuses', () => {
  function tooMuchTls() {
    const box = sandbox();
    box.library('dist/libpool.so', initialExec('cache', 4096));
    expect(box.dlopen('dist/libpool.so')).toContain('static TLS block');
    return box;
  }

  it('is a warning where nothing shows how the file is loaded', async () => {
    expect(severities(await check(tooMuchTls(), 'dist'))).toEqual(['static-tls warning']);
  });

  it('is an error once a log shows it, with what the file tells', async () => {
    const box = tooMuchTls();
    const report = await explain(box, box.dlopen('dist/libpool.so'));
    expect(report.findings).toMatchObject([{ severity: 'error', message: expect.stringContaining('4096 bytes') }]);
  });

  it('is nothing where a program links the file', async () => {
    const box = tooMuchTls();
    program(box, 'dist/app', code('main'), "dist/libpool.so -Wl,-rpath,'$ORIGIN'");
    expect(box.try('dist/app').ok).toBe(true);
    expect(severities(await check(box, 'dist'))).toEqual([]);
  });

  it("is an error of a plugin that needs the file, unless the plugin's host has it already", async () => {
    const box = tooMuchTls();
    box.library('dist/module.so', code('luaopen_module'), 'dist/libpool.so');
    expect(severities(await check(box, 'dist/module.so'))).toEqual(['static-tls error']);
    program(box, 'dist/host', HOST, "dist/libpool.so -Wl,-rpath,'$ORIGIN'");
    expect(box.try('dist/host dist/module.so').ok).toBe(true);
    expect(severities(await check(box, 'dist/module.so', { host: 'dist/host' }))).toEqual([]);
  });

  it('includes a program under the name of a plugin', async () => {
    const box = sandbox();
    program(box, 'host', HOST);
    program(box, 'plugin.so', code('main'), '-pie');
    expect(box.dlopen('plugin.so')).toContain('position-independent executable');
    expect(severities(await check(box, ['plugin.so', 'host'], { host: 'host' }))).toEqual(['pie error']);
    expect(severities(await explain(box, box.dlopen('plugin.so')))).toEqual(['pie error']);
  });
});

it.runIf(needs('musl-gcc'))('musl has no static TLS to spare', async () => {
  const box = sandbox();
  box.sh(`musl-gcc -shared -fPIC ${box.write('a.c', initialExec('one', 8))} -o plugin.so
    musl-gcc ${box.write('host.c', HOST)} -o host`);
  expect(severities(await explain(box, box.try('./host ./plugin.so').output))).toEqual(['static-tls error']);
  expect(faults(await check(box, 'plugin.so', { host: 'host' }))).toEqual(['cannot-load static-tls']);
});

it.runIf(needs('python3'))("explains Python's word on a misnamed module", async () => {
  const box = sandbox();
  box.library('fast.abi3.so', code('PyInit_quick'));
  const report = await explain(box, box.try('python3 -c "import fast"').output);
  expect(severities(report)).toEqual(['entry-point error']);
  expect(report.findings[0].message).toContain('PyInit_fast');
});

it("holds a program's own loader to the alignment of segments", async () => {
  const box = sandbox();
  box.sh('cp /lib64/ld-linux-x86-64.so.2 ld.so');
  program(box, 'app', code('main'), '-Wl,--dynamic-linker=$PWD/ld.so');
  expect([box.try('./app').ok, faults(await check(box, 'app'))]).toEqual([true, []]);

  const loader = readFileSync(box.path('ld.so'));
  const offsetOfCode = Number(loader.readBigUInt64LE(32)) + 56 + 8;
  loader.writeBigUInt64LE(loader.readBigUInt64LE(offsetOfCode) + 8n, offsetOfCode);
  box.write('ld.so', loader);
  expect([box.try('./app').ok, faults(await check(box, 'app'))]).toEqual([false, ['cannot-load alignment']]);
});

describe('a setuid program', () => {
  /** Secure execution needs another user to start the program, and so root to arrange it. */
  const runsAsNobody = (box) => box.try('setpriv --reuid 65534 --regid 65534 --clear-groups ./app').ok;

  it.each([
    ['$ORIGIN', '', false],
    ['/nowhere', '.', false],
    ['$PWD', '', true],
  ])('with the run path %s and the library path "%s" loads: %s', async (runPath, libraryPath, loads) => {
    const box = sandbox();
    box.library('libdep.so', code('dep'));
    program(box, 'app', code('main', ['dep']), `-ldep -Wl,-rpath,'${runPath.replace('$PWD', box.dir)}'`);
    const options = { libraryPath: [libraryPath] };
    expect((await check(box, 'app', options)).ok).toBe(true);
    box.sh('chmod 755 . && chmod u+s app');
    if (process.geteuid() === 0) expect(runsAsNobody(box)).toBe(loads);
    expect((await check(box, 'app', options)).ok).toBe(loads);
  });
});

describe.runIf(needs(NEWER, 'ld.lld-19'))('against the loaders of glibc 2.36 and 2.41', () => {
  /** A plugin and two libraries below it, each with some thread-local storage, and now and then something odd. */
  function randomPlugin(box, random) {
    const oddities = [
      '-Wl,-z,execstack',
      '-Wl,-z,nodlopen',
      '-Wl,-z,max-page-size=16,-z,common-page-size=16',
      '-Wl,-z,pack-relative-relocs',
      `-B"$(dirname "$(realpath "$(command -v ld.lld-19)")")" -fuse-ld=lld -Wl,--pack-dyn-relocs=relr`,
    ];
    let below = null;
    for (const name of ['low', 'mid', 'plugin']) {
      const size = random.pick([8, 200, 500, 1200, 3000]);
      const own = random.chance(0.5)
        ? initialExec(name, size, random.pick([16, 16, 64, 256]))
        : `__thread char ${name}[${size}];`;
      const borrowed = `extern __thread char ${below}[] __attribute__((tls_model("initial-exec")));
        char *borrow_${name}(void) { return ${below}; }`;
      const source = `${own}\n${below && random.chance(0.25) ? borrowed : ''}\n${code(`call_${name}`, ['getpid'])}`;
      box.library(
        `lib${name}.so`,
        source,
        `${below ? `lib${below}.so` : ''} ${random.chance(0.25) ? random.pick(oddities) : ''}`,
      );
      below = name;
    }
    program(box, 'host', HOST, random.chance(0.2) ? '-Wl,-z,execstack' : '');
  }

  it.each(Array.from({ length: PROJECTS }, (_, seed) => seed))(
    'plugin %i is refused for the same reason',
    async (seed) => {
      const box = sandbox();
      randomPlugin(box, seeded(seed));
      for (const [loader, sysroot] of [
        ['', undefined],
        [NEWER_LOADER, NEWER],
      ]) {
        const { ok, output } = box.try(`${loader} ./host ./libplugin.so`);
        const subjects = findings(await check(box, 'libplugin.so', { host: 'host', sysroot }), 'cannot-load').map(
          (it) => it.subject,
        );
        // The loader stops at its first complaint.
        if (ok) expect(subjects, loader).toEqual([]);
        else expect(subjects, output).toContain(findings(await explain(box, output), 'cannot-load')[0]?.subject);
      }
    },
  );

  it('only the later takes a library without versions for one with them', async () => {
    const box = sandbox();
    box.library('libapi.so', code('api'), `-Wl,--version-script=${box.write('map', 'V1 { api; };')}`);
    program(box, 'app', code('main', ['api']), "-lapi -Wl,-rpath,'$ORIGIN'");
    box.library('libapi.so', code('api'), '-nostdlib');
    expect([box.try('./app').ok, box.try(`${NEWER_LOADER} ./app`).ok]).toEqual([false, true]);
    expect([(await check(box, 'app')).ok, (await check(box, 'app', { sysroot: NEWER })).ok]).toEqual([false, true]);
  });
});
