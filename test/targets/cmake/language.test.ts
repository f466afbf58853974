import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { LinkcheckError } from '../../../src/model/errors';
import { Interpreter, topContext } from '../../../src/targets/cmake/language/interpreter';
import { isKnown } from '../../../src/targets/cmake/language/scope';
import { quoteArgument } from '../../../src/targets/cmake/language/syntax';
import { mutations } from '../../support/mutate';
import { FIXTURES, sandbox } from '../../support/sandbox';
import { needs } from '../../support/tools';

const SCRIPT = readFileSync(`${FIXTURES}/cmake/language.cmake`, 'utf8');

function messagesOf(file) {
  const messages = [];
  const observe = ({ name }, args, { certain }) =>
    name === 'message' && messages.push({ text: args.join(''), certain });
  new Interpreter({ observe, isTarget: () => null, exists: () => true }).include(file, topContext([]));
  return messages;
}

it.runIf(needs('cmake'))('follows a script as CMake runs it', () => {
  const box = sandbox();
  const odd = 'a "b" ${c} \\ (d) #e';
  const messages = messagesOf(box.write('script.cmake', `${SCRIPT}message(${quoteArgument(odd)})`));
  expect(messages.map(({ text }) => `${text}\n`).join('')).toBe(box.try('cmake -P script.cmake').stderr);
  expect(messages.at(-1).text).toBe(odd);
  expect(messages.every(({ certain }) => certain)).toBe(true);
});

it('marks what depends on the machine', () => {
  const script = `set(same 1)\nif(WIN32)\nset(differs 1)\nset(same 1)\nmessage(in)\nendif()
message(\${same})\nmessage(\${differs})\nif(APPLE)\nreturn()\nendif()\nmessage(after)`;
  const messages = messagesOf(sandbox().write('script.cmake', script));
  expect(messages.map(({ text, certain }) => [isKnown(text) ? text : null, certain])).toEqual([
    ['in', false],
    ['1', true],
    [null, true],
    ['after', false],
  ]);
});

it.each([
  ['a value that doubles', `set(x y)\n${'set(x ${x}${x})\n'.repeat(40)}`],
  ['nested blocks', 'if(1)\n'.repeat(300)],
  ['nested loops', `${'foreach(i 1 2 3 4 5 6 7 8 9)\n'.repeat(9)}${'endforeach()\n'.repeat(9)}`],
])('stops at a limit: %s', (_, script) => {
  expect(() => messagesOf(sandbox().write('script.cmake', script))).toThrow(
    expect.objectContaining({ code: 'limit-exceeded' }),
  );
});

it('ends a recursion', () => {
  expect(
    messagesOf(sandbox().write('script.cmake', 'function(f)\nf()\nf()\nendfunction()\nf()\nmessage(end)')),
  ).toHaveLength(1);
});

it('refuses damaged code with a typed error', () => {
  const box = sandbox();
  for (const damaged of mutations(SCRIPT, 400)) {
    try {
      messagesOf(box.write('script.cmake', damaged));
    } catch (error) {
      expect(error).toBeInstanceOf(LinkcheckError);
    }
  }
});
