import { afterAll, describe, expect, it } from 'vitest';
import { link } from '../../src/index';
import { sandbox } from '../support/sandbox';
import { validated } from '../support/schema';
import { randomProject } from './random-project';
import { hasLinkers, PROGRAMS, realLinks, verdictsOf } from './real-linkers';

/** Each of these turns on one of the rarer rows in the table of linkers. */
const TELLING = [76, 146, 179, 214, 236, 299, 348, 404, 489, 525, 785, 795, 902, 925, 962, 1189, 1369, 1392, 2223];

/** `LINK_SEEDS=1000-1999` measures the agreement on other projects; `LINK_SEEDS=7,42` looks at single ones. */
const SEEDS = (process.env.LINK_SEEDS ?? `0-47,${TELLING}`).split(',').flatMap((range) => {
  const [first, last = first] = range.split('-').map(Number);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
});

describe.runIf(hasLinkers())('the four real linkers', () => {
  const tally = Object.fromEntries(Object.keys(PROGRAMS).map((linker) => [linker, { links: 0, agreed: 0 }]));
  afterAll(() => process.env.LINK_SEEDS && process.stderr.write(`Of ${SEEDS.length}: ${JSON.stringify(tally)}\n`));

  it.each(SEEDS)('give our verdicts on project %i', async (seed) => {
    const box = sandbox();
    const { files, build, driver, words } = randomProject(seed);
    for (const [name, text] of Object.entries(files)) box.write(name, text);
    box.sh(build);
    const report = validated(await link([driver ?? 'ld', ...words], { cwd: box.dir, config: false }));
    const links = realLinks(box, driver, words);
    const real = verdictsOf(links);
    const disputed = Object.keys(real).filter((linker) => real[linker] !== report.verdicts?.[linker]);
    for (const [linker, verdict] of Object.entries(real)) {
      tally[linker].links += Number(verdict === 'links');
      tally[linker].agreed += Number(!disputed.includes(linker));
    }
    const said = disputed.map((linker) => `${linker} ${real[linker]}: ${links[linker].output}`);
    expect(report.verdicts, [[driver ?? 'ld', ...words].join(' '), ...said].join('\n')).toEqual(real);
    expect(report.ok).toBe(real.bfd === 'links');
  });
});
