import type { Results } from '../model/results';
import type { Run } from './run';

export const findDefinitions: (input: string[], run: Run) => Promise<Results> = () => {
  throw new Error('which is not written yet');
};
