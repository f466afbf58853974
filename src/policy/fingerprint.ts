import { basename } from 'node:path';
import type { Artifact, Finding } from '../model/report';
import { groupBy, unique } from '../support/collections';
import { identityKey, identityOf, withoutVersion } from './identity';

/** Two independent 32-bit lanes. A fingerprint guards no secret, and node:crypto is slow to load and to call. */
type Hash = readonly [number, number];

const SEED: Hash = [0x811c9dc5, 0x1b873593];
const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** Gives each finding a fingerprint that no other in the list has. The list must be in its final order. */
export function setFingerprints(findings: Finding[], artifacts: Artifact[]): void {
  if (findings.length === 0) return;
  const names = distinctNames(artifacts.map(({ path }) => withoutVersion(path)));
  const repeats = new Map<string, number>();
  let previous: Finding | undefined;
  let start = SEED;
  for (const finding of findings) {
    if (finding.artifact !== previous?.artifact || finding.rule !== previous.rule) {
      const path = withoutVersion(finding.artifact);
      const name = finding.rule === 'unused-suppression' ? '' : (names.get(path) ?? basename(path));
      start = extend(SEED, `${name}\0${finding.rule}\0`);
    }
    const digest = hex(extend(start, identityKey(identityOf(finding, basename))));
    const seen = repeats.get(digest) ?? 0;
    repeats.set(digest, seen + 1);
    finding.fingerprint = seen === 0 ? digest : hex(extend(SEED, `${digest}\0${seen}`));
    previous = finding;
  }
}

/** For files that share a name, their paths below the directory that holds them all. */
function distinctNames(paths: string[]): Map<string, string> {
  const names = new Map<string, string>();
  for (const group of groupBy(unique(paths), (path) => path.slice(path.lastIndexOf('/'))).values()) {
    if (group.length < 2) continue;
    let common = group[0] ?? '';
    for (const path of group)
      while (!path.startsWith(`${common}/`) && common !== '')
        common = common.slice(0, Math.max(common.lastIndexOf('/'), 0));
    for (const path of group) names.set(path, path.slice(common.length + 1));
  }
  return names;
}

function extend(hash: Hash, text: string): Hash {
  let high = hash[0];
  let low = hash[1];
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    high = Math.imul(high ^ unit, 0x9e3779b1);
    high ^= high >>> 15;
    low = Math.imul(low ^ unit, 0x85ebca6b);
    low ^= low >>> 13;
  }
  return [high, low];
}

function hex(hash: Hash): string {
  return hexWord(hash[0]) + hexWord(hash[1]);
}

function hexWord(word: number): string {
  return `${HEX_BYTES[word >>> 24]}${HEX_BYTES[(word >>> 16) & 255]}${HEX_BYTES[(word >>> 8) & 255]}${HEX_BYTES[word & 255]}`;
}
