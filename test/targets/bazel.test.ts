import { expect, it } from 'vitest';
import { FIXTURES, sandbox } from '../support/sandbox';
import { open } from './support';

const ROOT = 'base/execroot/__main__';
const BIN = 'workspace/bazel-bin';

/** Lays the recorded files out as Bazel does, with an empty file for each output. */
function outputTree() {
  const box = sandbox();
  box.sh(`cp -r '${FIXTURES}/bazel/workspace' .
    mkdir -p ${ROOT}/bazel-out/k8-fastbuild; cp -r '${FIXTURES}/bazel/bin' ${ROOT}/bazel-out/k8-fastbuild
    printf %s "$PWD/workspace" >base/DO_NOT_BUILD_HERE
    ln -s "$PWD/${ROOT}/bazel-out" workspace; ln -s "$PWD/${ROOT}/bazel-out/k8-fastbuild/bin" ${BIN}
    cd ${ROOT}; files=$(grep -rh ^bazel-out/ bazel-out); mkdir -p $(dirname $files); touch $files`);
  return box;
}

it.each([
  ['api/libfront.so', '//api:libfront.so'],
  ['api/libmended.so', '//api:mended'],
  ['api/libnosrc.so', '//api:libnosrc.so'],
  ['api/app', '//api:app'],
  ['codec/libdecoder.a', '//codec:decoder'],
  ['codec/libdecoder.so', '//codec:decoder'],
  ['codec/deep/libbase.lo', '//codec:deep/base'],
  ['codec/_objs/deep/base/base.pic.o', '//codec:deep/base'],
  ['codec/_objs/decoder/1/same.pic.o', '//codec:decoder'],
  ['_objs/top/top.o', '//:top'],
  ['external/zlib/_objs/z/crc.o', '@zlib//:z'],
  ['external/abseil~/absl/base/_objs/log/log.o', '@@abseil~//absl/base:log'],
  ['api/libstray.so', null],
])('labels %s', (file, label) => {
  const box = outputTree();
  box.write(`${BIN}/${file}`, '');
  expect(open(box).name(`${BIN}/${file}`)).toBe(label);
});

it('takes the workspace as the build directory', () => {
  const box = outputTree();
  const { targets } = open(box, 'workspace');
  expect(targets.providerPaths(box.path('workspace'))).toEqual([box.path(`${ROOT}/bazel-out/k8-fastbuild/bin`)]);
});

it('says which attributes to change, visibility included', () => {
  const box = outputTree();
  const edit = open(box).edit(`${BIN}/api/libfront.so`, `${BIN}/codec/libdecoder.a`, `${BIN}/codec/deep/libbase.lo`, [
    '/lib/libz.so',
    '-lz',
  ]);
  expect(edit).toMatchObject({ file: box.path('workspace/api/BUILD'), line: 1 });
  expect(edit.text.split('\n')).toEqual([
    'add to the deps of //api:libfront.so: "//codec:decoder", "//codec:deep/base"',
    'add to the linkopts of //api:libfront.so: "-lz"',
    'add to the visibility of //codec:deep/base: "//api:__pkg__"',
  ]);
});

it('offers no edit that Bazel refuses', () => {
  const { cycle, edit } = open(outputTree());
  const [base, front] = [`${BIN}/codec/deep/libbase.lo`, `${BIN}/api/libfrontlib.a`];
  expect(cycle(base, front)).toEqual(['//api:frontlib', '//codec:decoder', '//codec:deep/base']);
  expect([edit(base, front), edit(front, `${BIN}/api/libfront.so`)]).toEqual([null, null]);
});
