import { expect, test } from 'vitest';
import { render, renderInPieces } from '../../src/report';
import { artifact, report, times, undefinedSymbol } from './samples';

test.each([0, 1, 64, 65, 128, 1000])(
  'JSON gives each of %i findings a line, however it is cut into pieces',
  (count) => {
    const given = report({
      artifacts: times(count, (index) => artifact(`/p/lib${index}.so`)),
      findings: times(count, (index) => undefinedSymbol('/p/lib0.so', `f${index}`)),
    });
    const text = render('json', given, { cwd: '/p' });
    expect([...renderInPieces('json', given, { cwd: '/p' })].join('')).toBe(text);
    expect(JSON.parse(text)).toEqual(given);
    const items = text.split('\n').filter((line) => line.startsWith('    '));
    expect(items.map((line) => JSON.parse(line.replace(/,$/, '')))).toEqual([...given.artifacts, ...given.findings]);
  },
);

test.each(['\x7f', '\x9b', '\u202e', '##[stop]'])('JSON escapes %j in any one piece', (active) => {
  const findings = times(200, (index) => undefinedSymbol('/p/lib.so', index === 100 ? active : `f${index}`));
  const text = render('json', report({ findings }), { cwd: '/p' });
  expect(text).not.toContain(active);
  expect(JSON.parse(text).findings).toEqual(findings);
});
