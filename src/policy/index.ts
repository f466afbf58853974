export { applyPolicy, failedReport } from './apply';
export { resolveSettings } from './settings';
