import { toInputError } from '../model/errors';
import { afterPendingSignals } from '../support/write-file';
import { processArguments } from './parse';
import { run } from './run';
import { complain } from './publish';

/** For bin/linkcheck.js, which loads the other chunks. */
export { withDefaultEngine } from '../support/engine';

/** Left to Node, a crash would exit 1, which here means "findings". */
function giveUp(thrown: unknown): never {
  complain(toInputError(thrown));
  process.exit(2);
}

process.on('uncaughtException', giveUp);
// A run that ends with its promise still pending has checked nothing.
process.exitCode = 2;
run(processArguments()).then((status) => afterPendingSignals(() => process.exit(status)), giveUp);
