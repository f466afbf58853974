import type { Results } from '../model/results';
import type { Run } from './run';

export const predictLink: (input: string[], run: Run) => Promise<Results> = () => {
  throw new Error('link is not written yet');
};
