import { expect, test } from 'vitest';
import { ERROR_CODES } from '../../src/model/errors';
import { CAUSES, RULES } from '../../src/model/rules';
import { REPORT_SCHEMA, validated } from '../support/schema';
import { report, underlinked } from './samples';

test('the schema lists the rules, causes and error codes of the model', () => {
  const { finding, error } = REPORT_SCHEMA.$defs;
  expect(new Set(finding.properties.rule.enum)).toEqual(new Set(Object.keys(RULES)));
  expect(finding.properties.cause.enum).toEqual([...CAUSES, null]);
  expect(error.properties.code.enum).toEqual(ERROR_CODES);
});

test('a missing or unpublished key is refused', () => {
  const good = report(underlinked());
  expect(() => validated({ ...good, verdicts: undefined })).toThrow(/verdicts/);
  expect(() => validated({ ...good, findings: [{ ...good.findings[0], extra: 1 }] })).toThrow(/extra/);
});
