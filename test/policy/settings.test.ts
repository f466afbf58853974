import { expect, test } from 'vitest';
import { resolveSettings } from '../../src/policy';
import { sandbox } from '../support/sandbox';

function project(config) {
  const box = sandbox();
  box.write('linkcheck.config.json', JSON.stringify(config));
  box.sh('mkdir -p sub/near far plugins && touch app other libcore.so');
  return { box, settings: (options = {}) => resolveSettings({ cwd: box.path('sub'), ...options }) };
}

test('an option replaces a single value and goes before a list, and each path is relative to its own place', () => {
  const { box, settings } = project({
    failOn: 'never',
    search: ['far'],
    buildDir: 'far',
    maxVersion: ['GLIBC_2.17', 'CXXABI_TM_1', 'CXXABI_1.3.9'],
    rules: { 'host-provided': 'off', 'soname-conflict': 'error' },
  });
  const options = {
    failOn: 'warning',
    search: ['near'],
    maxVersion: ['GLIBC_2.28'],
    rules: { 'host-provided': 'note' },
  };
  expect(settings(options)).toMatchObject({
    failOn: 'warning',
    search: [box.path('sub/near'), box.path('far')],
    buildDir: box.path('far'),
    maxVersion: ['GLIBC_2.28', 'CXXABI_TM_1', 'CXXABI_1.3.9'],
    rules: { 'host-provided': 'note', 'soname-conflict': 'error' },
  });
});

test('the library path is split as the loader splits it', () => {
  const { box, settings } = project({});
  expect(settings().libraryPath).toBeNull();
  expect(settings({ libraryPath: [''] }).libraryPath).toEqual([]);
  expect(settings({ libraryPath: ['a:/b', '$ORIGIN/../lib'] }).libraryPath).toEqual([
    box.path('sub/a'),
    '/b',
    '$ORIGIN/../lib',
  ]);
});

test('.. after a symlink leads where the kernel takes it', () => {
  const { box, settings } = project({});
  box.sh('ln -s ../far sub/link');
  expect(settings({ search: ['link/../plugins'] }).search).toEqual([box.sh('realpath sub/link/../plugins').trim()]);
});

test.each([
  [{ sysroot: 'gone' }, 'no such directory (given as --sysroot)'],
  [{ sysroot: '../app' }, 'not a directory (given as --sysroot)'],
  [{ host: 'gone' }, 'no such file (given as --host)'],
  [{ buildDir: 'gone' }, '--build-dir'],
  [{ search: ['gone'] }, '--search'],
  [{ preload: ['./gone.so'] }, '--preload'],
  [{ baseline: 'gone' }, '--baseline'],
  [{ config: 'gone' }, 'no such file'],
  [{ pruneBaseline: true }, '--prune-baseline needs --baseline'],
  [{ pruneBaseline: true, writeBaseline: 'b.json' }, 'give one'],
  [{ failon: 'never' }, 'did you mean "failOn"?'],
  [{ host: '' }, 'must not be empty'],
])('%j is bad usage', (options, message) => {
  expect(() => project({}).settings(options)).toThrow(
    expect.objectContaining({ code: 'usage', message: expect.stringContaining(message) }),
  );
});

test('a plugin gets the host of its first entry, unless --host names another', () => {
  const hosts = [
    { artifacts: 'plugins/a*.so', host: 'app', preload: ['libcore.so', 'libm.so.6'] },
    { artifacts: 'far/*.so', host: 'not-built-yet' },
    { artifacts: '**', host: 'other' },
  ];
  const { box, settings } = project({ hosts });
  const { hostOf } = settings({ preload: ['libz.so.1'] });
  expect(hostOf(box.path('plugins/a.so'))).toEqual({
    host: box.path('app'),
    preload: ['libz.so.1', box.path('libcore.so'), 'libm.so.6'],
  });
  expect(hostOf(box.path('plugins/b.so')).host).toBe(box.path('other'));
  expect(hostOf(box.path('other')).host).toBeNull();
  expect(() => hostOf(box.path('far/c.so'))).toThrow('no such file (given as "hosts" in');
  expect(settings({ host: '../other' }).hostOf(box.path('plugins/a.so')).host).toBe(box.path('other'));
});
