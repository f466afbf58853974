export { checkDeviceCode, planSurvey, startSurvey, survey, worthOpening, type Surveys } from './artifacts';
export { missingDeviceLink, silentTraces, splitOffMarks, toolchainOfMark, tracesOfMarks } from './missing-link';
export type { Taken, Trace } from './missing-link';
export { DeviceUnit } from './unit';
