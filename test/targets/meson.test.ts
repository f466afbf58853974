import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { SOURCES, open, systemLibrary, touchAfter, writeAll } from './support';
import { needs } from '../support/tools';

describe.runIf(needs('meson', 'ninja', 'pkg-config', '/usr/include/zlib.h'))('a Meson tree', () => {
  const box = new Sandbox();

  beforeAll(() => {
    writeAll(box, 'project', {
      ...SOURCES,
      'zip.c': 'long zlibCompileFlags(void); long zip(void) { return zlibCompileFlags(); }',
      'codec/meson.build': `# static_library('codec')\ndecoder = static_library(\n  'codec', '../codec.c')\n`,
      'subprojects/extra/extra.c': 'int extra;',
      'subprojects/extra/meson.build': `project('extra', 'c')\nextra = shared_library('extra', 'extra.c')\n`,
      'meson.build': `project('sample', 'c')
subproject('extra')
subdir('codec')
shared_module('front', 'front.c', 'zip.c', name_prefix: 'plugin_')
middle = shared_library('middle', 'other.c', link_with: decoder, version: '1.2.3')
shared_library('top', 'other.c', link_with: middle)
`,
    });
    box.sh('meson setup build project && ninja -C build');
  });
  afterAll(() => box.remove());

  const FRONT = 'build/plugin_front.so';
  const CODEC = 'build/codec/libcodec.a';
  const OBJECT = 'build/plugin_front.so.p/front.c.o';

  it('names targets, and knows what they link', () => {
    const { name, targets, target } = open(box);
    expect([FRONT, CODEC, OBJECT, 'build/libmiddle.so'].map(name)).toEqual(['front', 'codec', 'front', 'middle']);
    expect(targets.objectsOf(box.path(FRONT))).toContain(box.path(OBJECT));
    expect([FRONT, 'build/libmiddle.so'].map((user) => targets.alreadyLinks(target(user), box.path(CODEC)))).toEqual([
      false,
      true,
    ]);
    expect(targets.isScratch(box.path('build/meson-private/sanitycheckc.exe'))).toBe(true);
  });

  it('shows a cycle in place of an edit', () => {
    const { cycle, edit } = open(box);
    expect(cycle(CODEC, 'build/libtop.so')).toEqual(['top', 'middle', 'codec']);
    expect(edit(CODEC, 'build/libtop.so')).toBeNull();
  });

  it('says what a provider needs before it can be named', () => {
    expect(open(box).edit(FRONT, 'build/libtop.so').text.split('\n')).toEqual([
      "add to shared_module('front', ...): link_with: top_lib",
      `assign target 'top' to top_lib in ${box.path('project/meson.build')}`,
      "define 'top' before 'front': it now comes later",
    ]);
  });

  it('finds a stale object', () => {
    expect(open(box).stale(OBJECT)).toEqual([]);
    touchAfter(box, 'project/front.c', OBJECT);
    expect(open(box).stale(OBJECT)).toEqual([{ object: box.path(OBJECT), input: box.path('project/front.c') }]);
  });

  it('gives keywords that work in the call', () => {
    const edit = open(box).edit(FRONT, CODEC, 'build/subprojects/extra/libextra.so', [
      systemLibrary(box, 'libz.so'),
      '-lz',
    ]);
    const keywords =
      "link_with: [decoder, subproject('extra').get_variable('extra')], dependencies: dependency('zlib')";
    expect(edit).toEqual({
      file: box.path('project/meson.build'),
      line: 4,
      text: `add to shared_module('front', ...): ${keywords}`,
    });
    expect(box.dlopen(FRONT)).toContain('undefined symbol');
    box.write(edit.file, box.read(edit.file).replace("'plugin_'", `$&, ${keywords}`));
    box.sh('ninja -C build');
    expect(box.dlopen(FRONT)).toBe('');
  });

  it('warns of a damaged file', () => {
    box.sh('truncate -s 100 build/meson-info/intro-targets.json');
    const { name, warnings } = open(box);
    expect([name(FRONT), name(CODEC)]).toEqual([null, null]);
    expect(warnings.map(({ path }) => path)).toEqual([box.path('build/meson-info/intro-targets.json')]);
  });
});
