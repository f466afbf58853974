import type { Results } from '../model/results';
import type { Run } from './run';

export const checkPackages: (input: string[], run: Run) => Promise<Results> = () => {
  throw new Error('package is not written yet');
};
