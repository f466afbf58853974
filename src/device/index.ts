export { missingDeviceLink, silentTraces, toolchainOfMark, tracesOfMarks } from './missing-link';
export type { Taken, Trace } from './missing-link';
