import type { Warning } from '../model/report';
import type { Results } from '../model/results';
import type { Settings } from '../model/settings';
import { Files } from '../native/files';
import { Session } from '../native/session';
import type { Run } from '../run';
import { Root } from '../support/sysroot';
import { openTargets } from '../targets';

/** Gives a command its own store, workers and build graphs, and frees them whatever comes of it. */
export async function withRun(settings: Settings, work: (run: Run) => Promise<Results>): Promise<Results> {
  const warnings: Warning[] = [];
  const warn = (warning: Warning): void => void warnings.push(warning);
  const session = new Session(settings);
  try {
    const targets = openTargets({ buildDir: settings.buildDir, warn });
    const files = new Files(session, new Root(settings.sysroot));
    const results = await work({ settings, session, files, targets, warn });
    return { ...results, warnings: [...results.warnings, ...warnings] };
  } finally {
    await session.close();
  }
}
