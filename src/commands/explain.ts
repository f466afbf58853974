import type { Results } from '../model/results';
import type { Run } from './run';

export const explainLog: (input: string | AsyncIterable<Uint8Array | string>, run: Run) => Promise<Results> = () => {
  throw new Error('explain is not written yet');
};
