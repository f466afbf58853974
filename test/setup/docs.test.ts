import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { CAUSES, RULES } from '../../src/index';
import { ROOT } from '../support/sandbox';

const PAGES = readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`);
const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const anchorsIn = (page) => [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));

it('gives every rule and cause an example and a remedy', () => {
  const rows = read('docs/findings.md').matchAll(/^\| `([\w-]+)` +\|[^|\n]+\|[^|\n]+\|$/gm);
  expect([...rows].map(([, name]) => name).sort()).toEqual([...Object.keys(RULES), ...CAUSES].sort());
});

it('lists every page in the README', () => {
  expect(PAGES.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

it.each(['README.md', ...PAGES])('%s has no broken link', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsIn(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
