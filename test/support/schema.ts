import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020';
import { ROOT } from './sandbox';

/** The published schema lets later releases add keys. Here it is closed, so that none goes unpublished. */
function closed(_key, value) {
  return value?.type === 'object' ? { ...value, additionalProperties: false } : value;
}

export const REPORT_SCHEMA = JSON.parse(readFileSync(join(ROOT, 'schemas/report.schema.json'), 'utf8'), closed);

const validate = new Ajv({ allowUnionTypes: true }).compile(REPORT_SCHEMA);

/** Asserts that a report follows the published schema, and returns it. */
export function validated(report) {
  if (validate(report)) return report;
  const faults = validate.errors.map(
    (error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
  );
  throw new Error(`the report departs from schemas/report.schema.json: ${faults.join('; ')}`);
}
