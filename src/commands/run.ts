import type { Settings } from '../model/settings';

export interface Run {
  settings: Settings;
}

export function withRun<T>(settings: Settings, work: (run: Run) => Promise<T>): Promise<T> {
  return work({ settings });
}
