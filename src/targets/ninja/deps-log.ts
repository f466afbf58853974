// Ninja folds each depfile into `.ninja_deps`, a log that it only appends to. After a signature and a version come
// records, each opening with a 32-bit size. With the top bit clear, the record is a padded path and the complement
// of its id; ids count up from 0. With it set, it is an output's id, a time, and the ids of its inputs.
// The last record for an output wins.

import { LinkcheckError } from '../../model/errors';
import { pathFromBytes } from '../../support/paths';
import { damaged } from '../build-file';

const SIGNATURE = '# ninjadeps\n';
const TIME_BYTES_BY_VERSION: Record<number, number> = { 3: 4, 4: 8 };
const INPUTS_FLAG = 0x8000_0000;

export class DepsLog {
  private readonly paths: string[] = [];
  private readonly inputIds = new Map<string, Buffer>();

  /** Throws at the first damaged record, and keeps those before it, as Ninja does. */
  load(file: string, bytes: Buffer): void {
    const headerSize = SIGNATURE.length + 4;
    if (bytes.length < headerSize || bytes.toString('latin1', 0, SIGNATURE.length) !== SIGNATURE) {
      throw damaged(file, 'not a Ninja dependency log');
    }
    const version = bytes.readUInt32LE(SIGNATURE.length);
    const timeBytes = TIME_BYTES_BY_VERSION[version];
    if (!timeBytes) throw new LinkcheckError('unsupported', `version ${version} of the dependency log`, file);

    for (let offset = headerSize; offset < bytes.length;) {
      const head = offset + 4 <= bytes.length ? bytes.readUInt32LE(offset) : 0;
      const size = head % INPUTS_FLAG;
      const record = bytes.subarray(offset + 4, offset + 4 + size);
      const whole = size >= 8 && size % 4 === 0 && record.length === size;
      if (!whole || !(head >= INPUTS_FLAG ? this.addInputs(record, timeBytes) : this.addPath(record))) {
        throw damaged(file, `damaged from byte ${offset} on`);
      }
      offset += 4 + size;
    }
  }

  /** Paths are as the Ninja file spells them. */
  inputsOf(output: string): string[] {
    const ids = this.inputIds.get(output);
    const inputs: string[] = [];
    for (let offset = 0; ids && offset < ids.length; offset += 4) {
      const path = this.paths[ids.readUInt32LE(offset)];
      if (path !== undefined) inputs.push(path);
    }
    return inputs;
  }

  private addPath(record: Buffer): boolean {
    let end = record.length - 4;
    if (~record.readInt32LE(end) !== this.paths.length) return false;
    while (record[end - 1] === 0) end--;
    this.paths.push(pathFromBytes(record.subarray(0, end)));
    return true;
  }

  private addInputs(record: Buffer, timeBytes: number): boolean {
    const output = this.paths[record.readUInt32LE(0)];
    if (output !== undefined) this.inputIds.set(output, record.subarray(4 + timeBytes));
    return output !== undefined;
  }
}
