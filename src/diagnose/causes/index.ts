import type { KnownCause } from '../../model/unresolved';
import { abiMismatch } from './abi-mismatch';
import { dependencyCycle } from './dependency-cycle';
import type { Detector, Evidence } from './evidence';
import { linkageMismatch } from './linkage-mismatch';
import { manglingMismatch } from './mangling-mismatch';
import { missingDefinition } from './missing-definition';
import { missingDependency } from './missing-dependency';
import { missingKeyFunction } from './missing-key-function';
import { notExported } from './not-exported';
import { notPositionIndependent } from './not-position-independent';
import { rttiMismatch } from './rtti-mismatch';
import { signatureMismatch } from './signature-mismatch';
import { unknown } from './unknown';
import { versionMismatch } from './version-mismatch';

/** The first that applies wins. The causes that only the loader, the linker or the device link can see come as known. */
const DETECTORS: Detector[] = [
  dependencyCycle,
  missingDependency,
  notPositionIndependent,
  notExported,
  versionMismatch,
  linkageMismatch,
  abiMismatch,
  manglingMismatch,
  signatureMismatch,
  rttiMismatch,
  missingKeyFunction,
  missingDefinition,
];

export function explainSymbol(evidence: Evidence): KnownCause {
  for (const detect of DETECTORS) {
    const explanation = detect(evidence);
    if (explanation) return explanation;
  }
  return unknown(evidence);
}
