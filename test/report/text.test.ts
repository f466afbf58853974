import { expect, test } from 'vitest';
import { rendered, underlinked } from './samples';

test('gives the cause once, a few symbols and the fix', () => {
  expect(rendered('text', underlinked())).toMatchInlineSnapshot(`
    "error  build/libcapi.so (target CAPI): 10 undefined symbols

      Defined in target THLO (build/libTHLO.a), which is not linked.
      Link it.
        thlo::op0(int)
        thlo::op1(int)
        thlo::op2(int)
        thlo::op3(int)
        … and 6 more

      fix  api/CMakeLists.txt:12
           target_link_libraries(CAPI PRIVATE THLO)

    1 of 2 files has errors
    "
  `);
});
