import { expect, test } from 'vitest';
import { FORMATS } from '../../src/model/options';
import { render } from '../../src/report';
import { plain } from '../../src/report/escape';
import { seeded } from '../support/mutate';
import { markdownTokens, sarifRun, workflowCommands, xmlElements } from './parsers';
import { artifact, finding, fix, reference, report, symbol, times } from './samples';

const PIECES = [
  ...['\x1b[31m', '\x9b2J', '\x07', '\0', '\r', '\n', '\u2028', '\u202e', '\u2066', '\ufffe', '\ud800', '\u{10fee9}'],
  ...['::stop::', '\n::stop::x', '. ::stop::', '##[stop]', '###[stop]', '##vso[stop]', '%0A', ',stop=1', ' ', '😀'],
  ...['<stop>', ']]>', '&amp;', '"', '`', '```', '\n```\n', '*stop*', '[stop](http://stop)', '@stop', '|', '\\'],
];

/** A report in which every string that a file can supply is made of the pieces above. */
function hostileReport(seed) {
  const random = seeded(seed);
  const name = () => times(1 + random.below(3), () => random.pick(PIECES)).join('');
  const path = () => `/src/${name()}`;
  const named = () => symbol(name(), name(), random.pick([null, name()]));
  const findings = times(6, () =>
    finding(random.pick(['undefined-symbol', 'missing-library', 'soname-conflict']), path(), name(), {
      advice: name(),
      symbol: named(),
      library: name(),
      device: random.pick([null, name()]),
      referencedBy: [reference(path(), name(), name())],
      nearMisses: random.pick([[], [{ path: path(), member: name(), symbol: named() }]]),
      searched: [{ rule: name(), path: path(), outcome: name() }],
    }),
  );
  const edit = () => random.pick([null, { file: random.pick([null, path()]), line: 1, text: name() }]);
  return report({
    command: random.pick(['check', 'which', 'tree']),
    artifacts: findings.map((it) => artifact(it.artifact, name())),
    findings,
    fixes: findings.map((it) =>
      fix(it.artifact, [it.symbol.name], { target: name(), flags: [name()], note: name(), edit: edit() }),
    ),
    errors: ['malformed', 'usage', 'internal'].map((code) => ({
      path: random.pick([null, path()]),
      code,
      message: name(),
    })),
    warnings: [{ path: path(), message: name() }],
    matches: [{ symbol: named(), path: path(), member: name(), target: name(), device: name() }],
    tree: [{ name: name(), path: path(), neededBy: path(), foundBy: name() }],
  });
}

const READERS = {
  json: (text, original) => expect(JSON.parse(text)).toEqual(original),
  sarif: sarifRun,
  gitlab: JSON.parse,
  junit: (text) => expect(xmlElements(text).map(({ tag }) => tag)).not.toContain('stop'),
  github: (text) => {
    for (const command of workflowCommands(text)) {
      expect(['error', 'warning']).toContain(command.level);
      expect(['level', 'file', 'line', 'title', 'message']).toEqual(expect.arrayContaining(Object.keys(command)));
    }
  },
  markdown: (text) => {
    const outsideCode = markdownTokens(text).filter(({ type }) => type !== 'fence' && type !== 'code_inline');
    expect(outsideCode.filter(({ type }) => !/^(text|heading|paragraph)/.test(type))).toEqual([]);
    expect(outsideCode.map(({ content }) => content).join('')).not.toMatch(/stop|[`<@]/);
  },
};

test.each(FORMATS)('no name acts on whatever reads the %s report', (format) => {
  for (let seed = 1; seed <= 60; seed++) {
    const original = hostileReport(seed);
    const text = render(format, original, { cwd: '/src', verbose: seed % 2 === 0 });
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\ufffe]|##\w*\[/u);
    if (format !== 'github') expect(text).not.toMatch(/^\s*::/m);
    READERS[format]?.(text, original);
  }
});

test('what is escaped can still be read', () => {
  expect(plain('a\nb\x1b[0m\u202eé\u{10fee9}##[x]')).toBe('a\\nb\\x1b[0m\\u202eé\\xe9\\x23#[x]');
});
