import type { Results } from '../model/results';
import type { Run } from './run';

export const loadTree: (input: string, run: Run) => Promise<Results> = () => {
  throw new Error('tree is not written yet');
};
