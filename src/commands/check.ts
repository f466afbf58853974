import type { Results } from '../model/results';
import type { Run } from './run';

export const checkPaths: (input: string[], run: Run) => Promise<Results> = () => {
  throw new Error('check is not written yet');
};
