import { spawn } from 'node:child_process';

const MAX_OUTPUT_LENGTH = 2 ** 20;

export interface Limits {
  seconds: number;
  signal: AbortSignal | undefined;
}

export interface Exit {
  outcome: 'ended' | 'timed-out' | 'not-started';
  stderr: string;
}

/** Runs a program in a process group of its own, so that nothing which it starts outlives it. Rejects on abort. */
export function runLimited(program: string, args: string[], cwd: string, { seconds, signal }: Limits): Promise<Exit> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, detached: true, stdio: ['ignore', 'ignore', 'pipe'] });
    let stderr = '';
    let outcome: Exit['outcome'] = 'ended';
    const killGroup = (): void => {
      try {
        if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // It has no members left.
      }
    };
    const stop = (): void => {
      outcome = 'timed-out';
      killGroup();
      child.stderr.destroy();
    };
    const timer = setTimeout(stop, seconds * 1000);
    signal?.addEventListener('abort', stop);
    process.on('exit', killGroup);

    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-MAX_OUTPUT_LENGTH)));
    child.on('error', () => (outcome = 'not-started'));
    child.on('exit', killGroup);
    child.on('close', () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
      process.off('exit', killGroup);
      if (signal?.aborted) reject(signal.reason);
      else resolve({ outcome, stderr });
    });
  });
}
