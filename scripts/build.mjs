import { buildPackage } from './steps.mjs';

await buildPackage();
